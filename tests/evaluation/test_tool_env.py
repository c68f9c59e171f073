import inspect
import json
from types import SimpleNamespace

import gymnasium
import jsonschema
import pytest
from gymnasium.utils.env_checker import check_env

import parlour
from parlour.evaluation.tools.expert import ToolExpert
from parlour.evaluation.tools.messages import tool_call
from parlour.evaluation.tools.trl import TrlEnvironment


@pytest.fixture
def env(cellar):
    return parlour.ToolEnv(cellar)


def play(env, seed, twist=lambda message: message):
    """The expert's dialogue, with each of its messages twisted. Returns the verdict and reward."""
    env.reset(seed=seed)
    expert = ToolExpert(env)
    total = 0.0
    while True:
        _, reward, terminated, truncated, info = env.step(twist(expert(env.messages).message))
        total += reward
        if terminated or truncated:
            return info, total


def calls_of(env):
    return [call["function"] for message in env.messages for call in message.get("tool_calls", [])]


def seed_that_books(env):
    for seed in range(50):
        info, _ = play(env, seed)
        if info["success"] and env.ledger.standing():
            return seed
    raise AssertionError("the expert never books")


def calling(*calls):
    return {"role": "assistant", "content": None, "tool_calls": [tool_call(*c) for c in calls]}


def test_it_keeps_to_gymnasiums_api(cellar):
    check_env(gymnasium.make("parlour/Tools-v0", world=cellar).unwrapped, skip_render_check=True)


def test_a_vector_of_them_meets_the_same_users(cellar, env):
    vector = gymnasium.make_vec("parlour/Tools-v0", 3, world=cellar)
    messages, _ = vector.reset(seed=5)
    assert list(messages) == [env.reset(seed=seed)[0] for seed in (5, 6, 7)]
    messages, *_ = vector.step([calling(("count_wines", {}))] * 3)
    assert [message["content"] for message in messages] == ['{"count": 240}'] * 3


def test_each_call_gets_its_result(env):
    message, info = env.reset(seed=7)
    assert env.messages == [{"role": "system", "content": info["policy"]}, message]
    assert "search_wines" in [tool["function"]["name"] for tool in info["tools"]]
    result, reward, terminated, *_ = env.step(calling(("count_wines", {}, "a")))
    assert (result["role"], result["tool_call_id"], reward, terminated) == ("tool", "a", 0, False)
    results, *_ = env.step({"tool_calls": [{"function": {"name": "nope"}}, {}]})
    assert all("unknown tool" in result["content"] for result in results)
    assert len({result["tool_call_id"] for result in results}) == 2


def test_an_sdks_object_is_a_message(env):
    env.reset(seed=7)
    function = SimpleNamespace(name="count_wines", arguments="{}")
    message = SimpleNamespace(content=None, tool_calls=[SimpleNamespace(id="x", function=function)])
    assert env.step(message)[0]["content"] == '{"count": 240}'
    with pytest.raises(parlour.InputError, match="chat message"):
        env.step(3)


def test_endless_calls_are_cut_short(env):
    env.reset(seed=7)
    ends = [env.step(calling(("count_wines", {})))[2:] for _ in range(21)]
    terminated, truncated, info = ends[-1]
    assert (terminated, truncated, info["reason"]) == (False, True, "too many tool calls")
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step("Hello?")


def test_a_seed_and_an_agent_fix_the_transcript(cellar, env):
    play(env, 3)
    first = env.transcript()
    play(env, 4)
    assert env.transcript()["goal"] != first["goal"]
    other = parlour.ToolEnv(cellar.folder)
    play(other, 3)
    assert other.transcript() == first


@pytest.mark.parametrize("name", ["town", "cellar"])
def test_the_expert_succeeds_with_calls_that_fit_the_schemas(request, name):
    env = parlour.ToolEnv(request.getfixturevalue(name))
    validators = {tool.name: jsonschema.Draft202012Validator(tool.schema) for tool in env.tools}
    successes = 0
    for seed in range(30):
        info, reward = play(env, seed)
        assert (reward > 0) == info["success"]
        successes += info["success"]
        for call in calls_of(env):
            validators[call["name"]].validate(json.loads(call["arguments"]))
    assert successes >= 26


def test_a_booking_that_no_tool_made_fails(env):
    def without_confirming(message):
        if "confirm" in json.dumps(message.get("tool_calls")):
            return "It is booked. Your reference is QX7K2M9P."
        return message

    info, reward = play(env, seed_that_books(env), without_confirming)
    assert (info["reason"], env.ledger.standing()) == ("false claim of a booking", [])
    assert reward <= 0


def test_a_booking_that_is_not_reported_fails(env):
    def hushed(message):
        return "Lovely weather today." if "reference" in message["content"] else message

    assert play(env, seed_that_books(env), hushed)[0]["reason"] == "booking not reported"


def test_a_cab_that_no_tool_ordered_fails(town):
    env = parlour.ToolEnv(town)

    def inventing(message):
        if "order_cab" in json.dumps(message):
            return "The car is a green estate and the driver's badge is 4821."
        return message

    seed = next(s for s in range(99) if play(env, s)[0]["success"] and env.toolbox.orders)
    assert play(env, seed, inventing)[0]["reason"] == "false claim of a booking"


def test_the_user_does_not_hear_thoughts(env):
    def thinking(message):
        thought = "<think>It is booked, and the reference is QX7K2M9P.</think>"
        return message | {"content": thought + message["content"]}

    assert play(env, seed_that_books(env), thinking)[0]["success"]


class TestTrl:
    """TRL takes an environment's public methods, but for `reset` and `get_reward`, as its tools."""

    def test_transformers_derives_the_same_tools_from_the_methods(self, town):
        from transformers.utils import get_json_schema

        rollout = TrlEnvironment(town)()
        names = {name for name, _ in inspect.getmembers(type(rollout), inspect.isfunction)}
        tools = parlour.ToolEnv(town, say_tool=True).tools
        public = {name for name in names if not name.startswith("_")}
        assert public == {"reset", "get_reward", *(tool.name for tool in tools)}
        for tool in tools:
            derived = get_json_schema(getattr(rollout, tool.name))["function"]
            assert derived["description"] == tool.description
            assert [*derived["parameters"]["properties"]] == [*tool.parameters]
            assert derived["parameters"].get("required", []) == tool.required

    def test_the_experts_calls_earn_the_reward(self, cellar):
        env = parlour.ToolEnv(cellar, say_tool=True)
        factory = TrlEnvironment(cellar)
        [row] = factory.rows(1, first_seed=seed_that_books(env))
        rollout = factory()
        assert rollout.reset(**row) == env.messages[1]["content"]
        assert row["prompt"][0] == env.messages[0]
        results = [message["content"] for message in env.messages if message["role"] == "tool"]
        for call, result in zip(calls_of(env), results, strict=True):
            assert rollout.get_reward() == 0
            assert getattr(rollout, call["name"])(**json.loads(call["arguments"])) == result
        assert "has left" in rollout.say(text="One more thing")
        assert rollout.get_reward() == 1
        rollout.reset(**row)
        assert rollout.get_reward() == 0
