package bot

// A Checkup is the result of one check of a set-up.
type Checkup struct {
	What string
	Err  error  // nil if all is well
	Fix  string // what to do about Err
}

// Named is a room or user that a person can pick during set-up.
type Named struct{ ID, Name string }
