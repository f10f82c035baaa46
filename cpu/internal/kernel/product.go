package kernel

// A Product sets the N lanes at Dst[i·DstI], for i < M, to their Start plus the sum
// over k < K of the word A[i·AI + k·AK] times the lanes at B[k·BK]. N is a multiple of Width.
// With one output, Dst may be B or D, so a lane is written only after it has been read.
type Product struct {
	Width int
	// MostOutputs, unless 0, is the largest M for which it is quicker than a narrower one.
	MostOutputs int
	Run         Func
}

// Multiply covers the N lanes of a product with the widest kernels that fit. It may round N up to whole vectors.
func (s *Set) Multiply(c Call) (calls []Call) {
	narrowest := s.Products[len(s.Products)-1].Width
	lanes, at := (int(c.N)+narrowest-1)/narrowest*narrowest, 0
	if c.M == 1 && c.AK == 1 && c.Start == LaneBias && c.Finish == Plain {
		c.op = rowProductOp
	}
	for i, k := range s.Products {
		covered := (lanes - at) / k.Width * k.Width
		if covered == 0 || k.MostOutputs > 0 && int(c.M) > k.MostOutputs {
			continue
		}
		part := c
		part.Run, part.product, part.N = k.Run, uint8(i), int32(covered)
		part.Dst, part.B = c.Dst.from(at), c.B.from(at)
		if c.Start == LaneBias {
			part.C = c.C.from(at)
		}
		if c.D.Ptr != nil {
			part.D = c.D.from(at)
		}
		calls = append(calls, part)
		at += covered
	}
	return calls
}
