import pytest

from clamp_executor.talk.utterances import as_question, is_stop, may_mean_stop


@pytest.mark.parametrize(
    "words",
    [
        "stop",
        "STOP!!",
        "Stop, stop, stop.",
        "no, stop",
        "robot, please stop moving now",
        "can you stop?",
        "hold on",
    ],
)
def test_a_stop(words):
    assert is_stop(words)
    assert may_mean_stop(words)


@pytest.mark.parametrize(
    "words", ["stop the pump", "wait, not that one", "no!", "I said stop", "freeze the peas"]
)
def test_what_stops_only_a_task_that_runs(words):
    assert not is_stop(words)
    assert may_mean_stop(words)


@pytest.mark.parametrize("words", ["put the stopper in the jar", "now the lemon", "yes", "what do you see"])
def test_what_never_stops(words):
    assert not may_mean_stop(words)


@pytest.mark.parametrize(
    "words",
    [
        "can you put the apple in the bowl?",
        "Could you open the drawer, please?",
        "would you mind closing it?",
        "why don't you put the apple in the bowl",
        "how about the lemon?",
        "what about the blue one",
        "is it possible to put the apple in the bowl?",
        "are you able to stack the blocks",
        "do you think you could tidy up?",
        "do the same with the lemon",
        "Is the drawer open? If so, close it.",
        "is the drawer open, and if so close it",
        "see that the drawer is closed",
        "what I'd like is the apple in the bowl",
        "isolate the red block",
        "have the apple put in the bowl",
    ],
)
def test_a_request_is_no_question(words):
    assert as_question(words) is None


@pytest.mark.parametrize(
    ("words", "question"),
    [
        ("Robot, where\N{RIGHT SINGLE QUOTATION MARK}s the apple now?", "where is the apple"),
        ("can you tell me what you see, please", "what you see"),
        ("Can you see a lemon?", "see a lemon"),
        ("is the apple in the bowl", "is the apple in the bowl"),
        ("why didn't that work", "why did not that work"),
    ],
)
def test_a_question_loses_its_lead_in(words, question):
    assert as_question(words) == question
