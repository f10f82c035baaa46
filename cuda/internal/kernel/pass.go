package kernel

import "github.com/shoal-rl/shoal/graph/ir"

func (g *generator) writePass() {
	s := g.stage
	first := g.pass.nodes[0]
	switch g.pass.kind {
	case rowPass:
		g.spread(s.tileRows, s.limit(1), g.row)
	case elementPass, scatterPass:
		width := s.width(first)
		g.spread(s.tileRows*width, s.limit(width), func(item index) {
			g.nodes(share{
				shape: func(*ir.Node) (int, int) { return 1, 1 },
				whole: func(*ir.Node, index) index { return s.start(width).plus(item) },
			})
		})
	case productPass:
		g.product(first)
	case sumPass:
		g.addTile(s.sumOf(first))
	}
}

func (g *generator) row(item index) {
	row := g.stage.start(1).plus(item)
	g.nodes(share{
		shape: func(n *ir.Node) (int, int) { return 1, g.stage.width(n) },
		whole: func(n *ir.Node, own index) index { return row.times(g.stage.width(n)).plus(own) },
	})
}
