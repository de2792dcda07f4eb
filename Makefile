PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP_INSTALL := $(BIN)/python -m pip install --constraint constraints.txt

ROS_ENV := ros2_ws/env.sh

.PHONY: demo test install renderer ros-install ros-demo ros-shell llama-server

# Options go in ARGS: make demo ARGS='"put the lemon on the plate" --seed 2'
demo: renderer
	$(BIN)/clamp demo $(ARGS)

test: $(if $(ROS_DISTRO),,$(VENV)/.dev) ros-install llama-server
	@$(ROS_ENV) python -m clamp_sim.check
	$(ROS_ENV) ruff check .
	$(ROS_ENV) ruff format --check .
	$(ROS_ENV) mypy
	$(ROS_ENV) lint-imports
	$(ROS_ENV) env OMP_NUM_THREADS=1 python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

# Uses the sourced ROS if there is one, and otherwise installs ROS from wheels.
ros-install:
	@ros2_ws/install.sh >&2

ros-demo: ros-install
	@$(ROS_ENV) python -m clamp_sim.check
	$(ROS_ENV) python -m clamp_bringup.ros.demo $(ARGS)

# The command reaches the shell as typed, through the environment.
ros-shell: export CLAMP_COMMAND := $(or $(value CMD),bash)
ros-shell: ros-install
	@$(ROS_ENV) bash -c "$$CLAMP_COMMAND"

install: $(VENV)/.installed

# For the tests of served models, which are skipped without it.
llama-server:
	@if command -v llama-server >/dev/null || test -x .llama/bin/llama-server; then :; \
	elif command -v micromamba >/dev/null; then \
		micromamba create --yes --quiet --prefix "$(CURDIR)/.llama" --channel conda-forge 'llama.cpp=*=cpu*'; \
	else echo "No llama-server, so its tests will be skipped. Install llama.cpp or micromamba to run them."; fi

# Fails with the line that installs OpenGL, if it is missing.
renderer: install
	@$(BIN)/python -m clamp_sim.check

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10))' || \
		{ echo "CLAMP needs Python 3.10 or later. Name one: make PYTHON=python3.12 $(MAKECMDGOALS)"; exit 2; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || \
		{ echo "Python's venv module is missing. Run: sudo apt-get install python3-venv"; exit 2; }
	$(PYTHON) -m venv $(VENV)
	@touch $(VENV)/COLCON_IGNORE

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP_INSTALL) --editable .
	@$(BIN)/python -m compileall -q src/*/*/
	@touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(PIP_INSTALL) --editable '.[dev]'
	@touch $@
