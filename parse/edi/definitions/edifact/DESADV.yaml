# Despatch advice. Each of the `levels` names the one that it is packed in by `parent_id`.
standard: edifact
type: DESADV
message:
  document: {segment: BGM, required: true}
  dates: {segment: DTM, max: 10}
  conditions: {segment: ALI, max: 5}
  measurements: {segment: MEA, max: 5}
  amounts: {segment: MOA, max: 5}
  currencies: {segment: CUX, max: 9}
  texts: {segment: FTX, max: many}
  references: {segment: RFF, max: many, loop: dated}
  parties: {segment: NAD, max: 99, loop: party}
  delivery_terms:
    segment: TOD
    max: 10
    loop:
      locations: {segment: LOC, max: 5}
      texts: {segment: FTX, max: 5}
  transports: {segment: TDT, max: 10, loop: transport}
  equipment:
    segment: EQD
    max: many
    loop:
      measurements: {segment: MEA, max: 5}
      seals: {segment: SEL, max: 25}
      attachments: {segment: EQA, max: 5}
  levels:
    segment: CPS
    max: 9999
    loop:
      texts: {segment: FTX, max: 5}
      packages: {segment: PAC, max: 9999, loop: packing}
      items: &items
        segment: LIN
        max: 9999
        loop:
          product_ids: {segment: PIA, max: 10}
          descriptions: {segment: IMD, max: 25}
          measurements: {segment: MEA, max: 10}
          quantities: {segment: QTY, max: 10}
          conditions: {segment: ALI, max: 10}
          identities: {segment: GIN, max: 100}
          related_identities: {segment: GIR, max: 100}
          limitations: {segment: DLM, max: 100}
          dates: {segment: DTM, max: many}
          parties: {segment: NAD, max: 99}
          handling: {segment: HAN, max: 20}
          texts: {segment: FTX, max: 99}
          amounts: {segment: MOA, max: many}
          references: {segment: RFF, max: 99, loop: dated}
          dangerous_goods: {segment: DGS, max: 9999, loop: counted}
          locations:
            segment: LOC
            max: 100
            loop:
              parties: {segment: NAD, max: many}
              dates: {segment: DTM, max: many}
              quantities: {segment: QTY, max: 10}
          placements: {segment: SGP, max: 1000, loop: counted}
          markings: {segment: PCI, max: 9999, loop: marking}
          variances: {segment: QVR, max: 10, loop: dated}
  # Some senders leave out CPS when there is nothing to say of the packing.
  items: *items
  counts: {segment: CNT, max: 5}
loops:
  packing:
    measurements: {segment: MEA, max: many}
    quantities: {segment: QTY, max: many}
    handling: {segment: HAN, max: many, loop: explained}
    markings: {segment: PCI, max: many, loop: marking}
  counted:
    quantities: {segment: QTY, max: many}
    texts: {segment: FTX, max: many}
