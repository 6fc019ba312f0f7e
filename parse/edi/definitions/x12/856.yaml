# Ship notice. Each level (S shipment, O order, T pallet, P pack, I item) holds its `children`.
standard: x12
type: "856"
message:
  notice: {segment: BSN, required: true}
  remarks: {segment: NTE, max: 100}
  dates: {segment: DTM, max: 10}
  levels:
    segment: HL
    required: true
    max: 200000
    hierarchy: {id: id, parent: parent_id}
    loop:
      product: LIN
      shipped: SN1
      sublines: {segment: SLN, max: 1000}
      order: PRF
      packs: {segment: PO4, max: many}
      descriptions: {segment: PID, max: 200}
      measurements: {segment: MEA, max: 40}
      paperwork: {segment: PWK, max: 25}
      packaging: {segment: PKG, max: 25}
      ladings: {segment: TD1, max: 20}
      routings: {segment: TD5, max: many}
      equipment: {segment: TD3, max: 12}
      handling: {segment: TD4, max: 5}
      references: {segment: REF, max: many}
      contacts: {segment: PER, max: many}
      loads:
        segment: CLD
        max: 200
        loop:
          references: {segment: REF, max: 200}
      marks: {segment: MAN, max: many}
      dates: {segment: DTM, max: many}
      delivery_terms: FOB
      pallet: PAL
      parties: {segment: N1, max: 200, loop: order_party}
      destinations: {segment: SDQ, max: 50}
      currency: CUR
      charges: {segment: SAC, max: many, loop: priced}
      answers: {segment: YNQ, max: 10}
      code_sources: {segment: LM, max: many, loop: code_source}
  totals: CTT
