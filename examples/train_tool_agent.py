"""Teach a small language model to use a world's tools: imitate the expert, then practise by GRPO.

    parlour eval tool-expert --world examples/teas.csv --users cooperative --say-tool \
        --split train -n 120 --save expert.jsonl
    python examples/train_tool_agent.py examples/teas.csv expert.jsonl runs/teas

It needs the extra [trl], and writes two models, `imitated` and `practised`. docs/tools.md has their
scores.
"""

import json
from pathlib import Path

import tyro
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from parlour.evaluation.tools.messages import with_parsed_arguments
from parlour.evaluation.tools.trl import TrlEnvironment

# SmolLM2's own template has no tools. This one is terse, as every token costs on a CPU: it names
# the tools without their schemas, and writes a call as `@name {arguments}`.
CHAT_TEMPLATE = """
{%- for message in messages %}
    {{- '<|im_start|>' + message.role + '\\n' }}
    {%- if message.role == 'assistant' %}
        {%- generation %}
        {{- message.content or '' }}
        {%- for call in message.tool_calls or [] %}
            {{- '@' + call.function.name + ' ' + call.function.arguments | tojson }}
        {%- endfor %}
        {{- '<|im_end|>' }}
        {%- endgeneration %}
    {%- elif message.role == 'system' and tools %}
        {%- set names = tools | map(attribute='function.name') | sort | join(', ') %}
        {{- message.content + '\\nTools: ' + names + '<|im_end|>' }}
    {%- else %}
        {{- message.content + '<|im_end|>' }}
    {%- endif %}
    {{- '\\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}
""".strip()
RESPONSE_TEMPLATE = {
    "defaults": {"role": "assistant"},
    "start_anchor": "<|im_start|>assistant\n",
    "fields": {
        "tool_calls": {
            "open_pattern": r"@(?P<name>\w+) ",
            "close": "<|im_end|>",
            "repeats": True,
            "content": "json",
            "transform": {
                "type": "function",
                "function": {"name": "{name}", "arguments": "{content}"},
            },
        },
        "content": {"close": "<|im_end|>", "content": "text"},
    },
}
ON_A_CPU = {"use_cpu": True, "bf16": False, "gradient_checkpointing": False}
QUIET = {"report_to": "none", "save_strategy": "no", "disable_tqdm": True}


def imitate(model, tokenizer, dialogues: Path, out: Path) -> None:
    """One pass over the expert's successes, learning only the assistant's tokens."""
    examples = []
    for record in map(json.loads, dialogues.read_text().splitlines()):
        if record["verdict"]["success"]:
            goodbye = {"role": "assistant", "content": "Goodbye!"}  # which ends a rollout
            tokens = tokenizer.apply_chat_template(
                [*with_parsed_arguments(record["messages"]), goodbye],
                tools=record["tools"],
                return_assistant_tokens_mask=True,
            )
            pairs = zip(tokens["input_ids"], tokens["assistant_masks"], strict=True)
            labels = [token if is_learnt else -100 for token, is_learnt in pairs]
            examples.append({"input_ids": tokens["input_ids"], "labels": labels})
    config = SFTConfig(
        out,
        num_train_epochs=1,
        per_device_train_batch_size=1,
        learning_rate=4e-4,
        warmup_steps=5,
        **ON_A_CPU | QUIET,
    )
    dataset = Dataset.from_list(examples)
    trainer = SFTTrainer(model, config, train_dataset=dataset, processing_class=tokenizer)
    trainer.train()
    trainer.save_model()


def practise(model, tokenizer, world: str, steps: int, out: Path) -> None:
    """Each step meets one user four times, and moves towards the dialogues that succeeded."""
    environment = TrlEnvironment(world, users="cooperative", patience=3)
    config = GRPOConfig(
        out,
        max_steps=steps,
        num_generations=4,
        per_device_train_batch_size=4,
        max_completion_length=512,
        max_tool_calling_iterations=8,
        temperature=0.8,
        learning_rate=5e-6,
        logging_steps=1,
        **ON_A_CPU | QUIET,
    )
    trainer = GRPOTrainer(
        model,
        args=config,
        train_dataset=Dataset.from_list(environment.rows(steps, first_seed=1)),
        environment_factory=environment,
        processing_class=tokenizer,
    )
    trainer.train()
    trainer.save_model()


def main(
    world: str,
    dialogues: Path,
    out: Path,
    /,
    model_name: str = "HuggingFaceTB/SmolLM2-135M-Instruct",
    steps: int = 40,
) -> None:
    """Imitate the dialogues, and then practise in the world for some steps."""
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    tokenizer.chat_template = CHAT_TEMPLATE
    tokenizer.response_template = RESPONSE_TEMPLATE
    model = AutoModelForCausalLM.from_pretrained(model_name, dtype="float32")
    model.get_input_embeddings().requires_grad_(False)  # a fifth of the weights
    imitate(model, tokenizer, dialogues, out / "imitated")
    practise(model, tokenizer, world, steps, out / "practised")


if __name__ == "__main__":
    tyro.cli(main)
