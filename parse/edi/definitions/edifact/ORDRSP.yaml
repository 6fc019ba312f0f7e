# Purchase order response
standard: edifact
type: ORDRSP
message: order
