package results

import "io"

func (r *Run) readScores(io.Reader) error { return nil }
func (r *Run) readCurves(io.Reader) error { return nil }
