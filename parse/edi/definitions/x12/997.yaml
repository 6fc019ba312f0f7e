# Functional acknowledgment
standard: x12
type: "997"
message:
  group: {segment: AK1, required: true}
  messages:
    segment: AK2
    max: many
    loop:
      segment_errors:
        segment: AK3
        max: many
        loop:
          field_errors: {segment: AK4, max: 99}
      result: {segment: AK5, required: true}
  result: {segment: AK9, required: true}
