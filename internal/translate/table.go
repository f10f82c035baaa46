package translate

// Table has the names of Stable-Baselines3 and CleanRL. Of the rows with one name, the first that suits a section counts.
var Table = []Row{
	// Every learner.
	{Theirs: "total_timesteps n_timesteps", Ours: "steps", Note: "It counts for each seed, over all its environments"},
	{Theirs: "n_envs num_envs", Ours: "envs"},
	{Theirs: "learning_rate lr", Ours: "rate", Note: "By default it falls to 0 over the run; schedule: constant keeps it"},
	{Theirs: "learning_rate lr", Ours: "alpha"},
	{Theirs: "policy_lr q_lr", Ours: "rate", With: "tau", Note: "One rate serves the actor and the critics"},
	{Theirs: "anneal_lr", Ours: "schedule", Note: "Write linear for true, and constant for false"},

	// Networks.
	{Theirs: "policy", Ours: "network", Note: "MlpPolicy is mlp"},
	{Theirs: "policy_kwargs", Ours: "hidden", Note: "Its entries are keys of the agent itself, such as hidden, activation and optimiser"},
	{Theirs: "net_arch", Ours: "hidden", Note: "It is one list of widths, for the actor and the critic alike"},
	{Theirs: "activation_fn", Ours: "activation", Note: "It is a word, such as tanh or relu"},
	{Theirs: "ortho_init", Ours: "init", Note: "Write orthogonal for true"},
	{Theirs: "optimizer_class optimizer use_rms_prop", Ours: "optimiser", Note: "It is adam or sgd"},
	{Theirs: "optimizer_kwargs", Ours: "adam_epsilon", Note: "Its other entry here is weight_decay"},
	{Theirs: "n_stack frame_stack", Ours: "window"},

	// Policy gradients.
	{Theirs: "n_steps num_steps", Ours: "horizon"},
	{Theirs: "batch_size minibatch_size", Ours: "minibatches", Note: "It is their number and not their size: envs × horizon ÷ the size of one"},
	{Theirs: "num_minibatches", Ours: "minibatches"},
	{Theirs: "n_epochs update_epochs n_critic_updates", Ours: "epochs"},
	{Theirs: "gae_lambda", Ours: "lambda", With: "horizon"},
	{Theirs: "clip_range clip_coef", Ours: "clip"},
	{Theirs: "ent_coef", Ours: "entropy"},
	{Theirs: "vf_coef", Ours: "value_weight"},
	{Theirs: "log_std_init", Ours: "deviation", Note: "It is the deviation itself, as a share of half the action's range"},
	{Theirs: "target_kl", Ours: "max_kl"},
	{Theirs: "cg_max_steps", Ours: "cg_iterations"},
	{Theirs: "line_search_max_iter", Ours: "backtracks"},
	{Theirs: "target_kl", With: "clip", Note: "Every update runs all its epochs; the curve kl shows how far it went"},
	{Theirs: "normalize_advantage norm_adv", With: "value_weight", Note: "Advantages are always standardised in ppo, and never in a2c"},
	{Theirs: "clip_range_vf clip_vloss", With: "clip", Note: "The critic's loss is not clipped"},

	// Learners with a replay.
	{Theirs: "buffer_size", Ours: "replay"},
	{Theirs: "batch_size", Ours: "batch"},
	{Theirs: "n_steps", Ours: "n_step"},
	{
		Theirs: "train_freq train_frequency gradient_steps", Ours: "updates",
		Note: "It counts the updates after each step of all the environments, so for one update in four steps write envs: 4 and updates: 1",
	},
	{Theirs: "learning_starts", Ours: "warmup", Note: "It is a share of the run, with random actions, and updates do not wait for its end"},
	{Theirs: "learning_starts", With: "replay", Note: "Updates begin with the first step"},
	{
		Theirs: "target_update_interval target_network_frequency", Ours: "target_every",
		Note: "It counts updates and not steps: multiply by updates ÷ envs",
	},
	{Theirs: "target_update_interval target_network_frequency", Ours: "tau", Note: "A target moves by that share after every update"},
	{Theirs: "tau", Ours: "target_every", Note: "The target is a whole copy, as with a tau of 1"},
	{Theirs: "exploration_fraction", Ours: "epsilon_decay"},
	{Theirs: "exploration_initial_eps start_e", Ours: "epsilon_start"},
	{Theirs: "exploration_initial_eps start_e", Ours: "epsilon"},
	{Theirs: "exploration_final_eps end_e", Ours: "epsilon_end"},
	{Theirs: "ent_coef alpha autotune", Ours: "temperature", Note: "It is the first value, and is always tuned towards target_entropy"},
	{Theirs: "policy_delay policy_frequency", Ours: "delay", With: "tau"},
	{Theirs: "action_noise exploration_noise", Ours: "noise", With: "tau", Note: "It is the deviation of a normal noise"},
	{Theirs: "target_policy_noise policy_noise", Ours: "target_noise"},
	{Theirs: "noise_clip", Ours: "target_noise_clip"},
	{Theirs: "use_sde sde_sample_freq", With: "gamma", Note: "Exploration noise is drawn afresh at every step"},

	// The study.
	{Theirs: "env_id", Ours: "env.id", Outside: true, Note: "It needs env.kind: gymnasium"},
	{Theirs: "env_kwargs", Ours: "env.options", Outside: true, Note: "It needs env.kind: gymnasium"},
	{Theirs: "max_episode_steps", Ours: "env.episode", Outside: true},
	{Theirs: "normalize norm_obs norm_reward", Ours: "env.standardise", Outside: true, Note: "The built-in environments are always scaled"},
	{Theirs: "seed", Ours: "seeds", Outside: true, Note: "It is the number of seeds, which start at first_seed"},
	{Theirs: "exp_name tb_log_name", Ours: "name", Outside: true},
	{Theirs: "cuda", Ours: "device", Outside: true},
	{Theirs: "eval_freq", Ours: "curves.points", Outside: true, Note: "It is the number of evaluations, and not the steps between them"},
	{Theirs: "n_eval_episodes", Ours: "tests.NAME.steps", Outside: true, Note: "It counts steps: episodes × their time limit"},
	{Theirs: "tensorboard_log", Outside: true, Note: "Give shoal run the flag --tensorboard"},

	// Optuna's names, in a search and in its ranges.
	{Theirs: "n_trials", Ours: "search.points", Outside: true},
	{Theirs: "pruner", Ours: "search.rounds", Outside: true, Note: "Each round drops the poorer points, and with 1 none is dropped"},
	{Theirs: "sampler", Outside: true, Note: "Points are a Latin hypercube, and search.draw picks another"},
	{Theirs: "direction", Outside: true, Note: "A search maximises the agent's objective"},
	{Theirs: "low", Ours: "from", InRange: true},
	{Theirs: "high", Ours: "to", InRange: true},
	{Theirs: "log", Ours: "scale", InRange: true, Note: "Write scale: log"},
	{Theirs: "choices", Ours: "values", InRange: true},
	{Theirs: "step", Ours: "values", InRange: true, Note: "List the values in place of from and to"},
}
