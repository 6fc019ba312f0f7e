# Invoice
standard: x12
type: "810"
message:
  invoice: {segment: BIG, required: true}
  remarks: {segment: NTE, max: 100}
  currency: CUR
  references: {segment: REF, max: many}
  answers: {segment: YNQ, max: 10}
  contacts: {segment: PER, max: many}
  parties: {segment: N1, max: 200, loop: party}
  payment_terms: {segment: ITD, max: many}
  dates: {segment: DTM, max: many}
  delivery_terms: FOB
  descriptions: {segment: PID, max: 200}
  measurements: {segment: MEA, max: 40}
  paperwork: {segment: PWK, max: 25}
  packaging: {segment: PKG, max: 25}
  balances: {segment: BAL, max: many}
  installments: INC
  period_amounts: {segment: PAM, max: many}
  code_sources: {segment: LM, max: many, loop: code_source}
  notes: {segment: N9, max: many, loop: note}
  accounts: {segment: FA1, max: many, loop: account}
  items:
    segment: IT1
    max: 999999
    loop:
      quantities: {segment: QTY, max: many}
      currency: CUR
      shipped: {segment: IT3, max: 5}
      taxes: {segment: TXI, max: many}
      prices: {segment: CTP, max: 25}
      period_amounts: {segment: PAM, max: 10}
      measurements: {segment: MEA, max: 40}
      descriptions: {segment: PID, max: 1000, loop: measured}
      paperwork: {segment: PWK, max: 25}
      packaging: {segment: PKG, max: 25}
      packs: {segment: PO4, max: many}
      payment_terms: {segment: ITD, max: many}
      references: {segment: REF, max: many}
      answers: {segment: YNQ, max: 10}
      contacts: {segment: PER, max: many}
      destinations: {segment: SDQ, max: 500}
      dates: {segment: DTM, max: many}
      carriers: {segment: CAD, max: many}
      allowances: {segment: ITA, max: many}
      charges: {segment: SAC, max: many, loop: charge}
      sublines:
        segment: SLN
        max: 1000
        loop:
          dates: {segment: DTM, max: many}
          references: {segment: REF, max: many}
          descriptions: {segment: PID, max: 1000}
          charges: {segment: SAC, max: many}
          commodities: {segment: TC2, max: many}
          taxes: {segment: TXI, max: many}
      parties: {segment: N1, max: 200, loop: party}
      code_sources: {segment: LM, max: many, loop: code_source}
      accounts: {segment: FA1, max: many, loop: account}
  summary:
    segment: TDS
    required: true
    loop:
      taxes: {segment: TXI, max: many}
      carriers: {segment: CAD, max: many}
      amounts: {segment: AMT, max: many}
      allowances: {segment: ITA, max: many}
      charges: {segment: SAC, max: many, loop: charge}
      shipments:
        segment: ISS
        max: many
        loop:
          descriptions: {segment: PID, max: many}
  totals: CTT
loops:
  charge:
    taxes: {segment: TXI, max: many}
