import pytest

from clamp_core.errors import RefusalError
from clamp_planner.goal.questions import Asker


def test_a_single_option_is_confirmed_once_and_a_choice_is_asked_each_time():
    asker = Asker(["black_stove", "red_block"])
    assert [asker.choose(RefusalError(""), "The stove?", ["black_stove"]) for _ in range(3)] == [0, 0, 0]
    assert asker.choose(RefusalError(""), "Which block?", ["blue_block", "red_block"]) == 1
    with pytest.raises(RefusalError):
        asker.choose(RefusalError(""), "Which block?", ["blue_block", "red_block"])
