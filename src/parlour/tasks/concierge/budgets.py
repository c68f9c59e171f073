"""The settings that suit each kind of expert and user, and the source's own."""

from dataclasses import replace
from typing import Any

from parlour.learn.settings import Imitation, PolicyGradient, QLearning

DQFD = QLearning()
DQN = replace(DQFD, demonstrations=0, pretrain=0, epsilon=0.3)
# A weak expert gets a light touch that soon fades, and the agent longer to find its own way.
WEAK_DQFD = replace(
    DQFD.scaled_to(500_000),
    demonstrations=20_000,
    pretrain=200,
    margin=0.05,
    trust_frames=30_000,
    epsilon=0.3,
)
PAPER_DQFD = QLearning(
    steps=2_500_000,
    demonstrations=15_000,
    pretrain=15_000,
    episodes=50,
    round_frames=1_000,
    round_updates=3_000,
    batch=32,
    replay=100_000,
    hidden=(100,),
    head="flat",
    trust_frames=0,
    gamma=0.9,
    reward_scale=1.0,
    n_step=10,
    margin=0.8,
    l2=1e-5,
    learning_rate=0.01,
    decay=0.99,
    decay_frames=1_000,
    rate_floor=1e-7,
    epsilon=0.1,
    final_epsilon=0.01,
    epsilon_frames=500_000,
    target_frames=10_000,
)
PAPER_DQN = replace(PAPER_DQFD, demonstrations=0, pretrain=0)


def for_moves(settings: Any) -> Any:
    """Good moves differ by little, so telling them apart takes many frames and large batches."""
    if not isinstance(settings, QLearning):
        return settings
    is_weak = settings.trust_frames > 0
    settings = replace(
        settings,
        steps=4_000_000,
        episodes=512,
        round_frames=2_048,
        round_updates=2,
        batch=1_024,
        replay=1_000_000,
        hidden=(64,),
        gamma=0.97,
        n_step=3,
        l2=0.0,
        learning_rate=2e-3,
        decay_frames=14_000,
        epsilon=0.3,
        final_epsilon=0.05,
        epsilon_frames=3_000_000,
        target_frames=20_000,
        priority_exponent=0.0,
    )
    if not settings.demonstrations:
        return settings
    trust_frames = 100_000 if is_weak else 1_000_000
    return replace(settings, pretrain=300, margin=0.02, trust_frames=trust_frames)


def for_noise(settings: Any) -> Any:
    """Noise makes dialogues longer and returns less sure, and leaves any expert room to improve."""
    if isinstance(settings, PolicyGradient):
        return settings.scaled_to(2_000_000)
    return replace(
        settings.scaled_to(1_500_000),
        replay=400_000,
        batch=256,
        round_updates=4,
        learning_rate=2e-3,
        decay_frames=4_500,
        gamma=0.95,
        epsilon=0.05,
        target_frames=4_000,
        margin=0.1,
        trust_frames=300_000,
    )


def for_text(settings: Any) -> Any:
    """Understanding a turn takes milliseconds, so play few and learn more from each."""
    if isinstance(settings, Imitation):
        return replace(settings, demonstrations=10_000)
    if isinstance(settings, PolicyGradient):
        return replace(settings, steps=100_000, episodes=64, batch=128, epochs=4)
    is_taught = settings.demonstrations and not settings.trust_frames
    return replace(
        settings.scaled_to(30_000 if is_taught else 80_000),
        demonstrations=min(settings.demonstrations, 10_000),
        pretrain=settings.pretrain,
        round_frames=128,
    )
