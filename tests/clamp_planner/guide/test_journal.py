import numpy as np

from clamp_core.plan import Step
from clamp_planner.guide.journal import append_to_journal, read_journal
from clamp_planner.lookahead.samples import Samples


def test_a_line_that_was_cut_short_costs_no_other_line(tmp_path):
    journal = tmp_path / "journal"
    assert read_journal(journal) == {}
    samples = Samples(["pen"], [[Step("pick", ("pen",))]], np.array([0.1, -2.0]))
    append_to_journal(journal, "first", samples)
    append_to_journal(journal, "cut", samples)
    journal.write_bytes(journal.read_bytes()[:-9])
    append_to_journal(journal, "last", samples)
    found = read_journal(journal)
    assert list(found) == ["first", "last"]
    assert (found["last"].objects, found["last"].plans) == (samples.objects, samples.plans)
    assert found["last"].hidden_state.tolist() == [0.1, -2.0]
