# Purchase order acknowledgment
standard: x12
type: "855"
message:
  acknowledgment: {segment: BAK, required: true}
  remarks: {segment: NTE, max: 100}
  currency: CUR
  references: {segment: REF, max: many}
  contacts: {segment: PER, max: many}
  tax_references: {segment: TAX, max: many}
  delivery_terms: {segment: FOB, max: many}
  prices: {segment: CTP, max: many}
  sales_requirements: {segment: CSH, max: 5}
  charges: {segment: SAC, max: many, loop: priced}
  payment_terms: {segment: ITD, max: many}
  dates: {segment: DTM, max: many}
  lead_times: {segment: LDT, max: many}
  descriptions: {segment: PID, max: 200}
  measurements: {segment: MEA, max: 40}
  packaging: {segment: PKG, max: 200}
  ladings: {segment: TD1, max: many}
  routings: {segment: TD5, max: many}
  equipment: {segment: TD3, max: 12}
  handling: {segment: TD4, max: 5}
  marks: {segment: MAN, max: 10}
  taxes: {segment: TXI, max: many}
  restrictions: {segment: CTB, max: many}
  notes: {segment: N9, max: 1000, loop: note}
  messages: {segment: MSG, max: many}
  parties: {segment: N1, max: 200, loop: order_party}
  items:
    segment: PO1
    max: 100000
    loop:
      products: {segment: LIN, max: many}
      currency: CUR
      changes: {segment: PO3, max: 25}
      prices: {segment: CTP, max: many}
      measurements: {segment: MEA, max: 40}
      descriptions: {segment: PID, max: 1000, loop: measured}
      packs: {segment: PO4, max: many}
      references: {segment: REF, max: many}
      contacts: {segment: PER, max: many}
      charges: {segment: SAC, max: many, loop: priced}
      payment_terms: {segment: ITD, max: many}
      tax_references: {segment: TAX, max: many}
      delivery_terms: {segment: FOB, max: many}
      destinations: {segment: SDQ, max: many}
      dates: {segment: DTM, max: many}
      ladings: {segment: TD1, max: many}
      routings: {segment: TD5, max: many}
      acknowledgments:
        segment: ACK
        max: 104
        loop:
          dates: {segment: DTM, max: many}
      marks: {segment: MAN, max: 10}
      messages: {segment: MSG, max: many}
      texts: {segment: MTX, max: many}
      amounts: {segment: AMT, max: many}
      taxes: {segment: TXI, max: many}
      quantities: {segment: QTY, max: many}
      packaging: {segment: PKG, max: 200, loop: measured}
      schedules: {segment: SCH, max: 200, loop: schedule}
      lead_times: {segment: LDT, max: many, loop: lead_time}
      notes: {segment: N9, max: 1000, loop: note}
      parties: {segment: N1, max: 200, loop: order_party}
      sublines: {segment: SLN, max: 1000, loop: order_subline}
  totals: {segment: CTT, loop: order_summary}
