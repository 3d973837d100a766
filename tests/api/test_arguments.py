from datetime import timedelta

import pytest

from remanent import InvalidInput, NotFound

pytestmark = pytest.mark.behaviour


def test_a_timeout_may_be_a_timedelta(memory):
    record = memory.remember("The rent is 900")
    assert memory.wait(record.id, timeout=timedelta(minutes=1)).id == record.id
    assert memory.flush(timeout=timedelta(minutes=1)).pending == 0


@pytest.mark.parametrize("value", ["false", 0, []])
def test_only_a_boolean_is_a_flag(memory, value):
    record = memory.remember("The rent is 900")
    for name, call in {
        "pinned": lambda **flag: memory.remember("The gate is blue", **flag),
        "confirm": lambda **flag: memory.forget_matching("rent", **flag),
        "auto_approve": memory.configure,
        "success": lambda **flag: memory.record_task("Deploy", ["push"], **flag),
    }.items():
        with pytest.raises(InvalidInput, match=f"`{name}` must be true or false"):
            call(**{name: value})
    assert memory.records() == [record] and not memory.configure(auto_approve=None).get("auto_approve")


def test_a_checkpoint_can_be_given_by_its_name(memory):
    thread = memory.thread("t")
    thread.add("before")
    thread.checkpoint(name="here")
    thread.add("after")
    assert thread.messages(at="here") == [{"role": "user", "content": "before"}]
    with pytest.raises(NotFound):
        thread.messages(at="elsewhere")
    with pytest.raises(InvalidInput, match="`at`"):
        thread.fork("other", at=3)
