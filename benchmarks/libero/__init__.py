"""The whole stack in LIBERO and LIBERO-PRO, judged by their own verdicts."""
