package kernel

import "unsafe"

func plain() *Set {
	return &Set{
		Name: "go", Products: []Product{{Width: plainWidth, Run: product}},
		Lanewise: lanewise, Transpose: transpose, Dots: dots, Splat: splat, Pick: pick, Gather: gather, Entries: gather,
	}
}

func (c *Call) continues(tile int) bool { return c.Start == Running || c.Start == Opening && tile > 0 }

// plainWidth is as many sums as fit the registers.
const plainWidth = 8

type plainLanes = [plainWidth]float32

func (o *Operand) plainLanes(tile, i int) *plainLanes { return (*plainLanes)(o.at(tile, i)) }

func product(c *Call, tile int) {
	for i := range int(c.M) {
		for lane := 0; lane < int(c.N); lane += plainWidth {
			at := i*int(c.DstI) + lane
			var sums plainLanes
			c.startSums(&sums, tile, i, lane)
			c.addTerms(&sums, c.A.at(tile, i*int(c.AI)), c.B.at(tile, lane))
			c.finishSums(&sums, tile, at)
			*c.Dst.plainLanes(tile, at) = sums
		}
	}
}

func (c *Call) startSums(sums *plainLanes, tile, i, lane int) {
	switch {
	case c.Start == Bias:
		b := *c.C.float(tile, i)
		*sums = plainLanes{b, b, b, b, b, b, b, b}
	case c.Start == LaneBias:
		*sums = *c.C.plainLanes(tile, lane)
	case c.continues(tile):
		*sums = *c.Dst.plainLanes(tile, i*int(c.DstI)+lane)
	}
}

func (c *Call) addTerms(s *plainLanes, as, bs unsafe.Pointer) {
	s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
	aStep, bStep := 4*int(c.AK), 4*int(c.BK)
	for k := range int(c.K) {
		a, b := *(*float32)(unsafe.Add(as, k*aStep)), (*plainLanes)(unsafe.Add(bs, k*bStep))
		s0, s1, s2, s3 = s0+a*b[0], s1+a*b[1], s2+a*b[2], s3+a*b[3]
		s4, s5, s6, s7 = s4+a*b[4], s5+a*b[5], s6+a*b[6], s7+a*b[7]
	}
	*s = plainLanes{s0, s1, s2, s3, s4, s5, s6, s7}
}

func (c *Call) finishSums(sums *plainLanes, tile, at int) {
	switch c.Finish {
	case ReLU:
		for l, sum := range sums {
			sums[l] = gate(sum, sum)
		}
	case ReLUGrad:
		for l, y := range c.D.plainLanes(tile, at) {
			sums[l] = gate(y, sums[l])
		}
	case TanhGrad:
		for l, y := range c.D.plainLanes(tile, at) {
			sums[l] *= 1 - y*y
		}
	}
}

// laneSums is the sum over k for outputs i and j.
func (c *Call) laneSums(tile, i, j int) (sum vector) {
	for k := range int(c.K) {
		a, b := c.A.vector(tile, i*int(c.AI)+k*int(c.AK)), c.B.vector(tile, j*int(c.BJ)+k*int(c.BK))
		each(&sum, func(l int) float32 { return sum[l] + a[l]*b[l] })
	}
	return sum
}

func lanewise(c *Call, tile int) {
	for i := range int(c.M) {
		for j := range int(c.N) {
			*c.Dst.vector(tile, i*int(c.DstI)+j*int(c.DstJ)) = c.laneSums(tile, i, j)
		}
	}
}

func dots(c *Call, tile int) {
	for i := range int(c.M) {
		for j := range int(c.N) {
			sum, dst := c.laneSums(tile, i, j), c.Dst.float(tile, i*int(c.N)+j)
			for half := Lanes / 2; half > 0; half /= 2 {
				for l := range half {
					sum[l] += sum[l+half]
				}
			}
			if c.continues(tile) {
				sum[0] += *dst
			}
			*dst = sum[0]
		}
	}
}

func transpose(c *Call, tile int) {
	for i := range int(c.M) {
		for j := range int(c.N) {
			*c.Dst.word(tile, j*int(c.DstJ)+i) = *c.A.word(tile, i*int(c.AI)+j)
		}
	}
}

func splat(c *Call, tile int) {
	for i, offset := range c.offsets() {
		word := *c.A.word(tile, int(offset))
		for l := range int(c.N) {
			*c.Dst.word(tile, i*int(c.N)+l) = word
		}
	}
}

func pick(c *Call, tile int) {
	for i, offset := range c.offsets() {
		strided(c.Dst.at(tile, i*int(c.N)), 1, c.A.at(tile, int(offset)), 1, int(c.N))
	}
}
