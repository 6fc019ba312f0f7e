# The segments and loops that any EDIFACT definition may use. Later directories only add elements
# and components at the end, so one list serves from D.93A on.
segments:
  AJT: [reason, line_number]
  ALC: [indicator, [id, code], settlement, sequence,
        {service: [code, code_list, agency, description, description_2]}]
  ALI: [origin_country, duty_regime, condition, condition_2, condition_3, condition_4, condition_5]
  APR: [class_of_trade, [multiplier, multiplier_qualifier],
        {change_reason: &described [code, code_list, agency, description]}]
  BGM: [[document_type, code_list, agency, document_name], [number, version, revision], function,
        response_type, status, language]
  CAV: [[code, code_list, agency, value, value_2]]
  CCI: [class, {measurement: [attribute, significance, code, description]},
        {characteristic: [code, code_list, agency, description, description_2]}, relevance]
  CNT: [[qualifier, value, unit]]
  COM: [[number, channel]]
  CPS: [id, parent_id, level]
  CTA: [function, [id, name]]
  CUX: [[qualifier, currency, usage, rate_base],
        {target: [qualifier, currency, usage, rate_base]}, exchange_rate, market]
  DGS: [regulation, [hazard_code, hazard_page, hazard_version], [un_number, flashpoint_text],
        [flashpoint, flashpoint_unit], packing_group, emergency_procedure, first_aid_guide,
        emergency_card]
  DLM: [back_order, {instruction: *described}]
  DOC: [[document_type, code_list, agency, document_name], [number, status, source, language],
        channel, copies, originals]
  DTM: [[qualifier, value, format]]
  EQA: [qualifier, [id, code_list, agency, country]]
  EQD: [qualifier, [id, code_list, agency, country], {size_and_type: *described}, supplier, status,
        fullness]
  FII: [qualifier, {account: [number, holder, holder_2, currency]},
        {institution: [id, code_list, agency, branch, branch_code_list, branch_agency, name,
                       place]}, country]
  FTX: [subject, function, [code, code_list, agency], [text, text_2, text_3, text_4, text_5],
        language, format]
  GIN: [qualifier, [id, last_id], [id_2, last_id_2], [id_3, last_id_3], [id_4, last_id_4],
        [id_5, last_id_5]]
  GIR: [qualifier, [id, id_qualifier, status], [id_2, id_qualifier_2, status_2],
        [id_3, id_qualifier_3, status_3], [id_4, id_qualifier_4, status_4],
        [id_5, id_qualifier_5, status_5]]
  HAN: [*described, {hazard: *described}]
  IMD: [format, [characteristic, characteristic_code_list, characteristic_agency],
        [code, code_list, agency, description, description_2, language], position]
  LIN: [line_number, action, [product_id, product_id_type, code_list, agency],
        [subline_indicator, parent_line_number], level, configuration]
  LOC: [qualifier, [id, code_list, agency, name], {related: &place [id, code_list, agency, name]},
        {related_2: *place}, relation]
  MEA: [purpose, [attribute, significance, code, description],
        [unit, value, minimum, maximum, significant_digits], position]
  MOA: [[qualifier, amount, currency, currency_qualifier, status]]
  NAD: [qualifier, [id, code_list, agency], [line, line_2, line_3, line_4, line_5],
        [name, name_2, name_3, name_4, name_5, name_format], [street, street_2, street_3, street_4],
        city, [region, region_code_list, region_agency, region_name], postal_code, country]
  PAC: [quantity, [level, information, terms], [type, code_list, agency, description]]
  PAI: [[conditions, guarantee, means, code_list, agency, channel]]
  PAT:
    [qualifier, [code, code_list, agency, description, description_2],
     [time_reference, time_relation, period_type, periods]]
  PCD: [[qualifier, percent, basis, code_list, agency], status]
  PCI: [instruction, [marks, marks_2, marks_3, marks_4, marks_5, marks_6, marks_7, marks_8, marks_9,
                      marks_10], fullness, [marking_type, code_list, agency]]
  PIA: [qualifier, [product_id, product_id_type, code_list, agency],
        [product_id_2, product_id_type_2, code_list_2, agency_2],
        [product_id_3, product_id_type_3, code_list_3, agency_3],
        [product_id_4, product_id_type_4, code_list_4, agency_4],
        [product_id_5, product_id_type_5, code_list_5, agency_5]]
  PRI: [[qualifier, price, type, specification, basis, unit], subline_change]
  PYT: [qualifier, *described, time_reference, time_relation, period_type, periods]
  QTY: [[qualifier, quantity, unit]]
  QVR: [[variance, qualifier], discrepancy, {change_reason: *described}]
  RCS: [sector, *described, action, country]
  RFF: [[qualifier, value, line_number, version, revision]]
  RNG: [qualifier, [unit, minimum, maximum]]
  RTE: [[qualifier, rate, basis, unit], status]
  SCC: [status, requirement, [frequency, pattern, timing]]
  SEL: [number, {issuer: *described}, condition]
  SGP: [[id, code_list, agency, country], packages]
  TAX: [function, [type, code_list, agency, name], {account: [id, code_list, agency]}, basis,
        [rate_code, rate_code_list, rate_agency, rate, rate_basis], category, tax_id, sequence]
  TDT: [stage, journey, [mode, mode_name], {means: [code]}, {carrier: *place}, direction,
        {excess: [reason, responsibility, authorization]},
        {vehicle: [id, code_list, agency, name, nationality]}, ownership]
  TOD: [function, payment_method, [code, code_list, agency, description, description_2]]
  UNH: [control, [type, version, release, agency, association, code_list_version, sub_function],
        access_reference, [transfer_sequence, first_or_last]]
  UNS: [section]
  UNT: [segment_count, control]

loops:
  dated:
    dates: {segment: DTM, max: many}
  ranged:
    ranges: {segment: RNG, max: many}
  contact:
    channels: {segment: COM, max: many}
  party:
    locations: {segment: LOC, max: 99}
    banks: {segment: FII, max: 10}
    references: {segment: RFF, max: many, loop: dated}
    documents: {segment: DOC, max: many, loop: dated}
    contacts: {segment: CTA, max: many, loop: contact}
  tax:
    amounts: {segment: MOA, max: many}
    locations: {segment: LOC, max: many}
  payment_terms:
    dates: {segment: DTM, max: many}
    percentages: {segment: PCD, max: many}
    amounts: {segment: MOA, max: many}
  transport:
    locations: {segment: LOC, max: many, loop: dated}
  delivery_terms:
    locations: {segment: LOC, max: many}
  package:
    measurements: {segment: MEA, max: many}
    quantities: {segment: QTY, max: many}
    dates: {segment: DTM, max: many}
    references: {segment: RFF, max: many, loop: dated}
    markings: {segment: PCI, max: many, loop: marking}
  marking:
    references: {segment: RFF, max: many}
    dates: {segment: DTM, max: many}
    measurements: {segment: MEA, max: many}
    quantities: {segment: QTY, max: many}
    related_identities: {segment: GIR, max: many}
    identities: {segment: GIN, max: many}
  equipment:
    handling: {segment: HAN, max: many}
    measurements: {segment: MEA, max: many}
    texts: {segment: FTX, max: many}
  explained:
    texts: {segment: FTX, max: many}
  schedule:
    texts: {segment: FTX, max: many}
    references: {segment: RFF, max: many}
    quantities: {segment: QTY, max: many, loop: dated}
  price:
    currency: CUX
    adjustments: {segment: APR, max: many}
    ranges: {segment: RNG, max: many}
    dates: {segment: DTM, max: many}
  charge:
    conditions: {segment: ALI, max: many}
    dates: {segment: DTM, max: many}
    quantities: {segment: QTY, max: many, loop: ranged}
    percentages: {segment: PCD, max: many, loop: ranged}
    amounts: {segment: MOA, max: many, loop: ranged}
    rates: {segment: RTE, max: many, loop: ranged}
    taxes: {segment: TAX, max: many, loop: tax}
  total_charge:
    conditions: {segment: ALI, max: many}
    amounts: {segment: MOA, max: many}
  characteristic:
    values: {segment: CAV, max: many}
    measurements: {segment: MEA, max: many}
  placed:
    quantities: {segment: QTY, max: many}
    dates: {segment: DTM, max: many}
  requirement:
    references: {segment: RFF, max: many}
    dates: {segment: DTM, max: many}
    texts: {segment: FTX, max: many}
  # An order and the response to it have the same parts.
  order:
    document: {segment: BGM, required: true}
    dates: {segment: DTM, required: true, max: 35}
    payment: PAI
    conditions: {segment: ALI, max: 5}
    descriptions: {segment: IMD, max: 999}
    texts: {segment: FTX, max: 99}
    references: {segment: RFF, max: 9999, loop: dated}
    adjustments: {segment: AJT, max: many, loop: explained}
    parties: {segment: NAD, max: 99, loop: party}
    taxes: {segment: TAX, max: 5, loop: tax}
    currencies: {segment: CUX, max: 5, loop: dated}
    payment_terms: {segment: PAT, max: 10, loop: payment_terms}
    terms: {segment: PYT, max: 10, loop: payment_terms}
    transports: {segment: TDT, max: 10, loop: transport}
    delivery_terms: {segment: TOD, max: 5, loop: delivery_terms}
    packages: {segment: PAC, max: 99, loop: package}
    equipment: {segment: EQD, max: 10, loop: equipment}
    schedules: {segment: SCC, max: 10, loop: schedule}
    charges: {segment: ALC, max: 99, loop: charge}
    requirements: {segment: RCS, max: 999, loop: requirement}
    items:
      segment: LIN
      max: 200000
      loop:
        product_ids: {segment: PIA, max: 25}
        descriptions: {segment: IMD, max: 99}
        measurements: {segment: MEA, max: 99}
        quantities: {segment: QTY, max: 99}
        percentages: {segment: PCD, max: 5}
        conditions: {segment: ALI, max: 5}
        dates: {segment: DTM, max: 35}
        amounts: {segment: MOA, max: 10}
        identities: {segment: GIN, max: 1000}
        related_identities: {segment: GIR, max: 1000}
        variances: {segment: QVR, max: many}
        documents: {segment: DOC, max: 99}
        payment: PAI
        texts: {segment: FTX, max: 99}
        characteristics: {segment: CCI, max: 999, loop: characteristic}
        payment_terms: {segment: PAT, max: 10, loop: payment_terms}
        terms: {segment: PYT, max: 10, loop: payment_terms}
        adjustments: {segment: AJT, max: many, loop: explained}
        prices: {segment: PRI, max: 25, loop: price}
        references: {segment: RFF, max: 9999, loop: dated}
        packages: {segment: PAC, max: 99, loop: package}
        locations: {segment: LOC, max: 9999, loop: placed}
        taxes: {segment: TAX, max: 10, loop: tax}
        parties: {segment: NAD, max: 999, loop: party}
        charges: {segment: ALC, max: 99, loop: charge}
        transports: {segment: TDT, max: 10, loop: transport}
        delivery_terms: {segment: TOD, max: 5, loop: delivery_terms}
        equipment: {segment: EQD, max: 10, loop: equipment}
        schedules: {segment: SCC, max: 100, loop: schedule}
        requirements: {segment: RCS, max: 999, loop: requirement}
    summary:
      segment: UNS
      required: true
      loop:
        amounts: {segment: MOA, max: 15}
        counts: {segment: CNT, max: 10}
        charges: {segment: ALC, max: 10, loop: total_charge}
