"""Steps a second of `ToolEnv` on one core, by CPU time: python bench/tool_env.py [WORLD...]

The expert plays, and only the environment is timed, its resets included. A reply to the user costs
more than a tool call, so the rate of replies alone is shown too.
"""

import sys
import time

import gymnasium

import parlour
from parlour.evaluation.tools.expert import ToolExpert

DIALOGUES = 192
BATCH = 32


def timed(env, seed):
    """Yield each of the expert's messages, and the seconds that the environment took over it."""
    start = time.process_time()
    env.reset(seed=seed)
    spent = time.process_time() - start
    expert = ToolExpert(env)
    while not env.episode.over:
        message = expert(env.messages).message
        start = time.process_time()
        env.step(message)
        yield message, spent + time.process_time() - start
        spent = 0.0


def in_batches(world):
    """Steps a second of a Gymnasium vector, on users that the first timing did not meet."""
    vector = gymnasium.make_vec("parlour/Tools-v0", BATCH, world=world)
    envs = [env.unwrapped for env in vector.envs]
    vector.reset(seed=DIALOGUES + 1)
    experts = [ToolExpert(env) for env in envs]
    steps = 0
    seconds = 0.0
    for _ in range(40):
        ended = [env.episode.over for env in envs]
        messages = [
            "" if is_over else expert(env.messages).message
            for env, expert, is_over in zip(envs, experts, ended, strict=True)
        ]
        start = time.process_time()
        vector.step(messages)
        seconds += time.process_time() - start
        steps += ended.count(False)
        for place in range(BATCH):
            if ended[place]:
                experts[place] = ToolExpert(envs[place])
    return steps / seconds


for source in sys.argv[1:] or [None]:
    env = parlour.ToolEnv(source)
    list(timed(env, DIALOGUES))  # which loads the reader and the simulator
    steps = [step for seed in range(DIALOGUES) for step in timed(env, seed)]
    replies = [seconds for message, seconds in steps if "tool_calls" not in message]
    print(
        f"{env.world.spec.name}: {len(steps) / sum(seconds for _, seconds in steps):,.0f} steps a "
        f"second, {len(replies) / sum(replies):,.0f} if all were replies, "
        f"{in_batches(env.world):,.0f} in a vector of {BATCH}"
    )
