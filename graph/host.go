package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/graph/ir"
)

// A Host is Go code that programs call, for what cannot be written as a graph. It
// works with every executor, at the cost of leaving the device for each call. Its
// state is in no buffer, so it cannot be saved.
type Host interface {
	// Call fills the results from the arguments. Each holds the values of all the
	// session's seeds, one seed after another. A seed's results must depend on that
	// seed alone.
	Call(function string, args, results [][]float32) error
	// Close is called when the session closes.
	Close() error
}

// A Service is a [Host] as one module knows it.
type Service struct {
	name  string
	open  func(seeds []int) (Host, error)
	calls int
}

// Service declares a host. Each session opens its own at its first call.
func (m *Module) Service(name string, open func(seeds []int) (Host, error)) *Service {
	m.mustBeOpen()
	return &Service{name: name, open: open}
}

// CallsHosts reports whether some of the module's state is a host's, and not in its buffers.
func (m *Module) CallsHosts() bool { return len(m.calls) > 0 }

// A call is a place where a program leaves the device.
type call struct {
	service       *Service
	function      string
	args, results []*Buffer
}

// Call calls a function of a host, once each time the block runs, and returns
// results of the given shapes. Arguments are converted to floats. Calls happen in
// the order in which they are made here, and pass no gradient.
//
// What the arguments need is computed before the call and, if the block's writes
// need it too, again after it.
func (b *Block) Call(s *Service, function string, args []Expr, results ...[]int) []Expr {
	c := call{service: s, function: function}
	declare := func(role string, i int, shape []int) *Buffer {
		return b.module.Float(fmt.Sprintf("%s.call%d.%s%d", s.name, s.calls, role, i), shape...)
	}
	var writes []write
	for i, arg := range args {
		c.args = append(c.args, declare("arg", i, arg.Shape()))
		writes = append(writes, write{buffer: c.args[i], value: b.operand(arg.Float(), ir.Float).node})
	}
	values := make([]Expr, len(results))
	for i, shape := range results {
		c.results = append(c.results, declare("result", i, shape))
		values[i] = b.Get(c.results[i])
	}
	s.calls++
	b.module.calls[b.finish(writes)] = c
	return values
}

// An action is one step of a program that calls hosts: a program that runs on the
// device, a call, or a loop that Go has to drive.
type action struct {
	piece *Program
	call  *call
	loop  *ir.Loop
	body  []action
}

func (m *Module) callsHosts(steps []ir.Step) bool {
	return slices.ContainsFunc(ir.Blocks(steps), func(b *ir.Block) bool { _, ok := m.calls[b]; return ok })
}

// script cuts steps at their calls, and declares the pieces as programs.
func (m *Module) script(name string, steps []ir.Step) []action {
	var actions []action
	onDevice := func(s ir.Step) {
		if len(actions) == 0 || actions[len(actions)-1].piece == nil {
			piece := &Program{Name: fmt.Sprintf("%s.piece%d", name, len(m.lowered.Programs))}
			m.addProgram(piece)
			actions = append(actions, action{piece: piece})
		}
		piece := actions[len(actions)-1].piece
		piece.Steps = append(piece.Steps, s)
	}
	for _, s := range steps {
		if s.Loop != nil && m.callsHosts(s.Loop.Body) {
			actions = append(actions, action{loop: s.Loop, body: m.script(name, s.Loop.Body)})
			continue
		}
		if s.Loop != nil || len(s.Block.Nodes) > 0 {
			onDevice(s)
		}
		if c, ok := m.calls[s.Block]; ok {
			actions = append(actions, action{call: &c})
		}
	}
	return actions
}

// Serve wraps a machine so that it also runs the programs that call hosts, which the
// lowered module has only in pieces. Every executor's Load returns its result.
func (m *Module) Serve(machine Machine) Machine {
	if len(m.scripts) == 0 {
		return machine
	}
	return hostMachine{machine, m.scripts}
}

type hostMachine struct {
	Machine
	scripts map[*Program][]action
}

func (m hostMachine) Start(worker int, seeds []int) (Session, error) {
	s, err := m.Machine.Start(worker, seeds)
	if err != nil {
		return nil, err
	}
	return &hostSession{s, m.scripts, slices.Clone(seeds), map[*Service]Host{}}, nil
}

type hostSession struct {
	Session
	scripts map[*Program][]action
	seeds   []int
	hosts   map[*Service]Host
}

func (s *hostSession) Run(p *Program, times int) error {
	script, ok := s.scripts[p]
	if !ok {
		return s.Session.Run(p, times)
	}
	for range times {
		if err := s.runScript(script); err != nil {
			return err
		}
	}
	return nil
}

func (s *hostSession) runScript(actions []action) (err error) {
	for _, a := range actions {
		switch {
		case a.piece != nil:
			err = s.Session.Run(a.piece, 1)
		case a.call != nil:
			err = s.callHost(a.call)
		default:
			for pass := 0; pass < a.loop.Count && err == nil; pass++ {
				err = s.Write(a.loop.Counter, slices.Repeat([]uint32{uint32(a.loop.At(pass))}, len(s.seeds)))
				if err == nil {
					err = s.runScript(a.body)
				}
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *hostSession) callHost(c *call) error {
	if s.hosts[c.service] == nil {
		host, err := c.service.open(s.seeds)
		if err != nil {
			return err
		}
		s.hosts[c.service] = host
	}
	var args, results [][]float32
	for _, b := range c.args {
		words, err := s.Read(b)
		if err != nil {
			return err
		}
		args = append(args, Floats(words))
	}
	for _, b := range c.results {
		results = append(results, make([]float32, len(s.seeds)*b.Size()))
	}
	if err := s.hosts[c.service].Call(c.function, args, results); err != nil {
		return err
	}
	for i, b := range c.results {
		if err := s.Write(b, Words(results[i])); err != nil {
			return err
		}
	}
	return nil
}

func (s *hostSession) Close() (err error) {
	for _, host := range s.hosts {
		err = errors.Join(err, host.Close())
	}
	clear(s.hosts)
	return errors.Join(err, s.Session.Close())
}
