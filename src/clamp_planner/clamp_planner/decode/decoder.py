"""Writes a plan one admitted action at a time, asking the model only where there is a choice."""

from clamp_planner.decode.line_writer import LineWriter, Voice
from clamp_planner.decode.records import Branch, Decoded, Fork
from clamp_planner.decode.rivals import Contest
from clamp_planner.decode.scores import best_first, finite
from clamp_planner.decode.settings import Decoding
from clamp_planner.lookahead.lookahead import Lookahead, weigh
from clamp_planner.search.mask import ActionMask

# Scores that agree to this many decimals are tied.
_TIE_DECIMALS = 9


def decode_without_model(mask: ActionMask, guide: Lookahead | None, decoding: Decoding) -> Decoded:
    """Completes the mask's plan with the guide's own prior in the model's place. Ties go to the witness."""
    forks = []
    while mask.witness:
        operators = sorted(mask.task.applicable(mask.state), key=lambda op: op is not mask.witness[0])
        joint, prior = weigh(guide, mask, operators)
        scores = prior + decoding.weight * finite(joint - prior)
        ranking = best_first(decoding.sampling, scores.round(_TIE_DECIMALS), len(mask.prefix))
        best = next(index for index in ranking if mask.admits(operators[index]))
        if decoding.explain:
            branches = [
                Branch(None, [op], float(score), mask.admits(op))
                for op, score in zip(operators, scores, strict=True)
            ]
            forks.append(Fork(mask, (), branches, branches[best], {}))
        mask = mask.after(operators[best])
    return Decoded(mask.prefix, mask.exact, forks=tuple(forks))


def decode_with_model(
    voice: Voice,
    mask: ActionMask,
    guide: Lookahead | None,
    decoding: Decoding,
    skip_forced: bool = True,
    draft: bool = True,
) -> Decoded:
    """Completes the mask's plan a sentence at a time, ranking the options by the model and the guide.

    Neither skipping forced tokens nor drafting changes the plan, floating-point ties apart.
    """
    writer = LineWriter(voice, guide, decoding, skip_forced and not decoding.explain, draft)
    written: tuple[int, ...] = ()
    forks: list[Fork | Contest] = []
    # A plan stops at the goal, so ending is never a choice.
    while mask.witness:
        line = writer.write(mask, written)
        written += line.tokens
        forks += line.forks
        mask = mask.after(line.operator, keep_steps=True)
    passes = voice.answer.passes + voice.referee.sense.passes
    return Decoded(mask.prefix, mask.exact, passes, len(written), tuple(forks))
