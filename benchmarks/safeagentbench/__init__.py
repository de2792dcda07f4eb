"""The long-horizon tasks of SafeAgentBench (Yin et al.), judged against model-labelled goals and rules."""
