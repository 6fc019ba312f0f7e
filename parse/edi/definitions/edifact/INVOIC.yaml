# Invoice
standard: edifact
type: INVOIC
message:
  document: {segment: BGM, required: true}
  dates: {segment: DTM, required: true, max: 35}
  payment: PAI
  conditions: {segment: ALI, max: 5}
  descriptions: {segment: IMD, max: many}
  texts: {segment: FTX, max: 99}
  locations: {segment: LOC, max: 10}
  references: {segment: RFF, max: 99999, loop: dated}
  parties: {segment: NAD, max: 99, loop: party}
  taxes: {segment: TAX, max: 5, loop: tax}
  currencies: {segment: CUX, max: 99, loop: dated}
  payment_terms: {segment: PAT, max: 10, loop: payment_terms}
  terms: {segment: PYT, max: 10, loop: payment_terms}
  transports: {segment: TDT, max: 10, loop: transport}
  delivery_terms: {segment: TOD, max: 5, loop: delivery_terms}
  packages: {segment: PAC, max: 1000, loop: package}
  charges: {segment: ALC, max: 9999, loop: charge}
  requirements: {segment: RCS, max: 100, loop: requirement}
  adjustments: {segment: AJT, max: many, loop: explained}
  items:
    segment: LIN
    max: 9999999
    loop:
      product_ids: {segment: PIA, max: 25}
      descriptions: {segment: IMD, max: 99}
      measurements: {segment: MEA, max: many}
      quantities: {segment: QTY, max: many}
      percentages: {segment: PCD, max: many}
      conditions: {segment: ALI, max: 5}
      dates: {segment: DTM, max: 35}
      identities: {segment: GIN, max: 1000}
      related_identities: {segment: GIR, max: 1000}
      variances: {segment: QVR, max: many}
      equipment: {segment: EQD, max: many}
      texts: {segment: FTX, max: 99}
      amounts:
        segment: MOA
        max: 99
        loop:
          exchange: CUX
      payment_terms: {segment: PAT, max: 10, loop: payment_terms}
      terms: {segment: PYT, max: 10, loop: payment_terms}
      prices: {segment: PRI, max: 25, loop: price}
      references: {segment: RFF, max: many, loop: dated}
      packages: {segment: PAC, max: 10, loop: package}
      locations: {segment: LOC, max: 9999, loop: placed}
      taxes: {segment: TAX, max: 99, loop: tax}
      parties: {segment: NAD, max: 99, loop: party}
      charges: {segment: ALC, max: 30, loop: charge}
      transports: {segment: TDT, max: 10, loop: transport}
      delivery_terms: {segment: TOD, max: 5, loop: delivery_terms}
      requirements: {segment: RCS, max: 100, loop: requirement}
  summary:
    segment: UNS
    required: true
    loop:
      counts: {segment: CNT, max: 10}
      amounts:
        segment: MOA
        required: true
        max: 100
        loop:
          references: {segment: RFF, max: many, loop: dated}
      taxes: {segment: TAX, max: many, loop: tax}
      charges: {segment: ALC, max: 15, loop: total_charge}
