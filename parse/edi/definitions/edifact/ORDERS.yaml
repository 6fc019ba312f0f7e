# Purchase order
standard: edifact
type: ORDERS
message: order
