# The segments and loops that any X12 definition may use. Elements are named as in version 004010,
# with those that later versions add at the end.
segments:
  ACK: [status, quantity, unit, date_qualifier, date, request_reference,
        product_id_qualifier, product_id, product_id_qualifier_2, product_id_2,
        product_id_qualifier_3, product_id_3, product_id_qualifier_4, product_id_4,
        product_id_qualifier_5, product_id_5]
  AK1: [group_type, group_control, version]
  AK2: [type, control, implementation]
  AK3: [tag, position, loop, error]
  AK4: [[position, component_position, repetition_position], reference_number, error, bad_value]
  AK5: [status, error, error_2, error_3, error_4, error_5]
  AK9: [status, included, received, accepted, error, error_2, error_3, error_4, error_5]
  AMT: [qualifier, amount, credit_or_debit]
  BAK: [purpose, acknowledgment_type, order_number, order_date, release_number, request_reference,
        contract_number, reference, acknowledgment_date, transaction_type]
  BAL: [type, qualifier, amount]
  BDS: [filter, length, data]
  BEG: [purpose, order_type, order_number, release_number, date, contract_number,
        acknowledgment_type, invoice_type, contract_type, purchase_category, security_level,
        transaction_type]
  BIG: [date, invoice_number, order_date, order_number, release_number, change_order_number,
        transaction_type, purpose, action, related_invoice_number]
  BIN: [length, data]
  BSN: [purpose, shipment_id, date, time, structure, transaction_type, status_reason]
  CAD: [transport_method, equipment_initial, equipment_number, carrier_code, routing, status,
        reference_qualifier, reference, service_level]
  CLD: [loads, units_shipped, packaging, size, unit]
  CSH: [sales_requirement, action, amount, account_number, date, agency, special_services,
        substitution, percent, percent_qualifier]
  CTB: [qualifier, description, quantity_qualifier, quantity, amount_qualifier, amount]
  CTP: [class_of_trade, price_type, unit_price, quantity, [unit], multiplier_qualifier, multiplier,
        amount, price_basis, condition, multiple_price_quantity]
  CTT: [line_count, hash_total, weight, weight_unit, volume, volume_unit, description]
  CUR: [entity, currency, exchange_rate, second_entity, second_currency, market, date_qualifier,
        date, time]
  DIS: [terms_type, base_qualifier, base_value, limit_qualifier, lower_limit, upper_limit]
  DTM: [qualifier, date, time, time_zone, period_format, period]
  FA1: [agency, charge_code, charge_indicator]
  FA2: [breakdown_structure, code]
  FOB: [payment_method, location_qualifier, description, terms_qualifier, terms,
        second_location_qualifier, second_description, risk_of_loss, risk_description]
  HL: [id, parent_id, level, has_children]
  INC: [terms_type, [unit], installments, installment_number, amount]
  ISS: [units_shipped, unit, weight, weight_unit, volume, volume_unit, quantity, second_weight]
  IT1: &line
    [line_number, quantity, unit, unit_price, price_basis,
     product_id_qualifier, product_id, product_id_qualifier_2, product_id_2,
     product_id_qualifier_3, product_id_3, product_id_qualifier_4, product_id_4,
     product_id_qualifier_5, product_id_5, product_id_qualifier_6, product_id_6,
     product_id_qualifier_7, product_id_7, product_id_qualifier_8, product_id_8,
     product_id_qualifier_9, product_id_9, product_id_qualifier_10, product_id_10]
  IT3: [units_shipped, unit, status, quantity_difference, change_reason]
  ITA: [indicator, agency, special_services, handling_method, number, rate, amount,
        percent_qualifier, percent, quantity, unit, free_quantity, description, charge_code]
  ITD: [terms_type, basis_date, discount_percent, discount_due_date, discount_days, net_due_date,
        net_days, discount_amount, deferred_due_date, deferred_amount, percent_payable,
        description, day_of_month, payment_method, late_percent]
  LDT: [type, quantity, period, date]
  LIN: [line_number,
        product_id_qualifier, product_id, product_id_qualifier_2, product_id_2,
        product_id_qualifier_3, product_id_3, product_id_qualifier_4, product_id_4,
        product_id_qualifier_5, product_id_5, product_id_qualifier_6, product_id_6,
        product_id_qualifier_7, product_id_7, product_id_qualifier_8, product_id_8,
        product_id_qualifier_9, product_id_9, product_id_qualifier_10, product_id_10]
  LM: [agency, source]
  LQ: [code_list, code]
  MAN: [qualifier, marks, last_marks, second_qualifier, second_marks, second_last_marks]
  MEA: [reference, qualifier, value, [unit], minimum, maximum, significance, attribute, position,
        method]
  MSG: [text, carriage_control, lines]
  MTX: [note_type, text, second_text, carriage_control, lines, language]
  N1: [entity, name, id_qualifier, id, relationship, related_entity]
  N2: [name, name_2]
  N3: [line, line_2]
  N4: [city, state, postal_code, country, location_qualifier, location, subdivision]
  N9: [qualifier, value, description, date, time, time_zone,
       {related: &related [qualifier, value, qualifier_2, value_2, qualifier_3, value_3]}]
  NTE: [note_type, text]
  PAL: [type, tiers, blocks, pack, unit_weight, weight_unit, length, width, height, dimension_unit,
        gross_weight, gross_weight_unit, gross_volume, volume_unit, exchange, inner_pack]
  PAM: [quantity_qualifier, quantity, [unit], amount_qualifier, amount, period, date_qualifier,
        date, time, end_date_qualifier, end_date, end_time, percent_qualifier, percent, response]
  PER: [function, name, number_qualifier, number, number_qualifier_2, number_2, number_qualifier_3,
        number_3, inquiry_reference]
  PID: [type, characteristic, agency, code, description, position, source, response, language]
  PKG: [type, characteristic, agency, code, description, loading]
  PO1: *line
  PO3: [change_reason, date, price_type, unit_price, price_basis, quantity, unit, description]
  PO4: [pack, size, size_unit, packaging, weight_qualifier, gross_weight, weight_unit, gross_volume,
        volume_unit, length, width, height, dimension_unit, inner_pack, position, package_id,
        last_package_id, number]
  PRF: [order_number, release_number, change_order_number, date, line_number, contract_number,
        order_type]
  PWK: [report_type, transmission, copies, entity, id_qualifier, id, description]
  QTY: [qualifier, quantity, [unit], text]
  REF: [qualifier, value, description, {related: *related}]
  SAC: [indicator, code, agency, agency_code, amount, percent_qualifier, percent, rate, unit,
        quantity, second_quantity, handling_method, reference, option, description, language]
  SCH: [quantity, unit, entity, name, date_qualifier, date, time, end_date_qualifier, end_date,
        end_time, request_reference, id]
  SDQ: [unit, location_qualifier, location, quantity, location_2, quantity_2, location_3,
        quantity_3, location_4, quantity_4, location_5, quantity_5, location_6, quantity_6,
        location_7, quantity_7, location_8, quantity_8, location_9, quantity_9, location_10,
        quantity_10, location_in_store]
  SE: [segment_count, control]
  SLN: [line_number, second_line_number, relationship, quantity, [unit], unit_price, price_basis,
        price_relationship,
        product_id_qualifier, product_id, product_id_qualifier_2, product_id_2,
        product_id_qualifier_3, product_id_3, product_id_qualifier_4, product_id_4,
        product_id_qualifier_5, product_id_5]
  SN1: [line_number, units_shipped, unit, shipped_to_date, quantity_ordered, ordered_unit,
        container_load, status]
  ST: [type, control, implementation]
  TAX: [tax_id, location_qualifier, location, location_qualifier_2, location_2,
        location_qualifier_3, location_3, location_qualifier_4, location_4, location_qualifier_5,
        location_5, exemption, customs_entry_type]
  TC2: [qualifier, commodity]
  TD1: [packaging, lading_quantity, commodity_qualifier, commodity, description, weight_qualifier,
        weight, weight_unit, volume, volume_unit]
  TD3: [equipment_type, equipment_initial, equipment_number, weight_qualifier, weight, weight_unit,
        ownership, seal_status, seal_number, equipment_size]
  TD4: [special_handling, hazard_qualifier, hazard_class, description, response]
  TD5: [routing_sequence, carrier_qualifier, carrier, transport_method, routing, status,
        location_qualifier, location, direction, transit_time_qualifier, transit_time,
        service_level, service_level_2, service_level_3, country]
  # X12 gives these four, and the amounts of SAC, ITA and ITD, in hundredths.
  TDS: [total_amount, amount_subject_to_discount, amount_after_discount, discount_amount]
  TXI: [type, amount, percent, jurisdiction_qualifier, jurisdiction, exemption, relationship,
        basis, tax_id, id]
  YNQ: [condition, response, period_format, period, text, text_2, text_3]

loops:
  party:
    names: {segment: N2, max: 2}
    street: {segment: N3, max: 3}
    places: {segment: N4, max: many}
    references: {segment: REF, max: many}
    contacts: {segment: PER, max: many}
  # Outside invoices a party may have shipping terms of its own.
  order_party:
    names: {segment: N2, max: 2}
    street: {segment: N3, max: 3}
    places: {segment: N4, max: many}
    references: {segment: REF, max: many}
    contacts: {segment: PER, max: many}
    delivery_terms: {segment: FOB, max: many}
    ladings: {segment: TD1, max: many}
    routings: {segment: TD5, max: many}
    equipment: {segment: TD3, max: many}
    handling: {segment: TD4, max: many}
    packaging: {segment: PKG, max: many}
  note:
    dates: {segment: DTM, max: many}
    messages: {segment: MSG, max: many}
    texts: {segment: MTX, max: many}
  code_source:
    codes: {segment: LQ, max: many}
  account:
    codes: {segment: FA2, max: many}
  priced:
    currency: CUR
  amount:
    references: {segment: REF, max: many}
    dates: {segment: DTM, max: many}
    accounts: {segment: FA1, max: many, loop: account}
  schedule:
    ladings: {segment: TD1, max: many}
    routings: {segment: TD5, max: many}
    equipment: {segment: TD3, max: many}
    handling: {segment: TD4, max: many}
    references: {segment: REF, max: many}
  lead_time:
    quantities: {segment: QTY, max: many}
    messages: {segment: MSG, max: many}
    references: {segment: REF, max: many}
  measured:
    measurements: {segment: MEA, max: many}
  order_subline:
    messages: {segment: MSG, max: many}
    texts: {segment: MTX, max: many}
    descriptions: {segment: PID, max: many}
    changes: {segment: PO3, max: many}
    prices: {segment: CTP, max: many}
    packs: {segment: PO4, max: many}
    acknowledgments: {segment: ACK, max: many}
    dates: {segment: DTM, max: many}
    charges: {segment: SAC, max: many, loop: priced}
    notes: {segment: N9, max: many, loop: note}
    parties: {segment: N1, max: many, loop: party}
  order_summary:
    amounts: {segment: AMT, max: many}
