"""The learners of the speed peer, each with its environment. jax_peer.py times them."""
