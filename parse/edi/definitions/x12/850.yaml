# Purchase order
standard: x12
type: "850"
message:
  order: {segment: BEG, required: true}
  remarks: {segment: NTE, max: 100}
  currency: CUR
  references: {segment: REF, max: many}
  contacts: {segment: PER, max: many}
  tax_references: {segment: TAX, max: many}
  delivery_terms: {segment: FOB, max: many}
  prices: {segment: CTP, max: many}
  period_amounts: {segment: PAM, max: 10}
  sales_requirements: {segment: CSH, max: 5}
  commodities: {segment: TC2, max: many}
  charges: {segment: SAC, max: many, loop: priced}
  allowances: {segment: ITA, max: many}
  payment_terms: {segment: ITD, max: many}
  discounts: {segment: DIS, max: 20}
  installments: INC
  dates: {segment: DTM, max: many}
  lead_times: {segment: LDT, max: many}
  products: {segment: LIN, max: many}
  descriptions: {segment: PID, max: 200}
  measurements: {segment: MEA, max: 40}
  paperwork: {segment: PWK, max: 25}
  packaging: {segment: PKG, max: 200}
  ladings: {segment: TD1, max: many}
  routings: {segment: TD5, max: many}
  equipment: {segment: TD3, max: 12}
  handling: {segment: TD4, max: 5}
  marks: {segment: MAN, max: 10}
  restrictions: {segment: CTB, max: 5}
  taxes: {segment: TXI, max: many}
  amounts: {segment: AMT, max: many, loop: amount}
  notes: {segment: N9, max: 1000, loop: note}
  messages: {segment: MSG, max: many}
  parties: {segment: N1, max: 200, loop: order_party}
  code_sources: {segment: LM, max: many, loop: code_source}
  items:
    segment: PO1
    required: true
    max: 100000
    loop:
      products: {segment: LIN, max: many}
      currency: CUR
      changes: {segment: PO3, max: 25}
      prices: {segment: CTP, max: many, loop: priced}
      period_amounts: {segment: PAM, max: 10}
      measurements: {segment: MEA, max: 40}
      descriptions: {segment: PID, max: 1000, loop: measured}
      paperwork: {segment: PWK, max: 25}
      packs: {segment: PO4, max: many}
      references: {segment: REF, max: many}
      contacts: {segment: PER, max: many}
      charges: {segment: SAC, max: many, loop: priced}
      allowances: {segment: ITA, max: many}
      sales_requirements: {segment: CSH, max: many}
      payment_terms: {segment: ITD, max: many}
      discounts: {segment: DIS, max: 20}
      tax_references: {segment: TAX, max: many}
      delivery_terms: {segment: FOB, max: many}
      destinations: {segment: SDQ, max: many}
      shipped: {segment: IT3, max: 5}
      dates: {segment: DTM, max: many}
      commodities: {segment: TC2, max: many}
      ladings: {segment: TD1, max: many}
      routings: {segment: TD5, max: many}
      equipment: {segment: TD3, max: 12}
      handling: {segment: TD4, max: 5}
      marks: {segment: MAN, max: 10}
      messages: {segment: MSG, max: many}
      texts: {segment: MTX, max: many}
      remarks: {segment: NTE, max: many}
      taxes: {segment: TXI, max: many}
      restrictions: {segment: CTB, max: many}
      quantities: {segment: QTY, max: many}
      schedules: {segment: SCH, max: 200, loop: schedule}
      packaging: {segment: PKG, max: 200, loop: measured}
      lead_times: {segment: LDT, max: many, loop: lead_time}
      notes: {segment: N9, max: 1000, loop: note}
      parties: {segment: N1, max: 200, loop: order_party}
      sublines: {segment: SLN, max: 1000, loop: order_subline}
      amounts: {segment: AMT, max: many, loop: amount}
      code_sources: {segment: LM, max: many, loop: code_source}
  totals: {segment: CTT, loop: order_summary}
