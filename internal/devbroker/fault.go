package devbroker

// A Fault is a way in which the broker misbehaves. Its text is its name in PUT /dev/fault.
type Fault string

const (
	// None is a healthy broker.
	None Fault = "none"
	// Down closes every connection, old and new.
	Down Fault = "down"
	// Stall takes each write, and neither stores nor answers it. Other requests are served, as by a
	// broker whose disk hangs. If they were not, the outcome of a write would depend on whether its
	// connection happened to be open already.
	Stall Fault = "stall"
	// LoseAcks stores each write, and closes the connection in place of acknowledging it. In a
	// transaction, it is the acknowledgement of the commit that is lost.
	LoseAcks Fault = "lose_acks"
	// BelowMinISR refuses writes at acks=all, and describes each partition as one that has lost two
	// of its three replicas.
	BelowMinISR Fault = "below_min_isr"
)

// Faults lists every Fault.
var Faults = []Fault{None, Down, Stall, LoseAcks, BelowMinISR}
