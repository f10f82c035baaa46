// Package supervised fits regressions and autoencoders, to ask what can be learnt from some data, and whether more would help.
//
// A [Task] supplies examples, and a [Model] is a struct of settings, as an
// algorithm is in package algos. [NewFit] joins the two in a module that trains
// and tests one seed, on any executor:
//
//	if err := task.Check(); err != nil { ... } // if it is [Checked]
//	if err := model.Check(task.Spec()); err != nil { ... }
//	fit := supervised.NewFit(model, task)
//	machine, err := executor.Load(fit.Module)
//	scores, err := fit.Run(ctx, machine, worker, seeds, nil)
//
// Within a seed every model meets the same examples, so scores can be paired.
package supervised
