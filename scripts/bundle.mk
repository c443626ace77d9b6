# The bundle's Makefile. Nothing here compiles or installs.

.PHONY: run bench test-gpu

run:
	@$(if $(ARGS),./warpsift $(ARGS),scripts/demo.sh ./warpsift)

bench:
	@bench/nonce.sh ./warpsift
	@python3 bench/factor.py ./warpsift
	@python3 bench/cuckoo.py ./warpsift

# Needs Python 3 with pytest.
test-gpu:
	@tests/run.sh . --gpu $(ARGS)
