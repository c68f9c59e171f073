import json
from collections import Counter

import pytest
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

import parlour
from parlour.evaluation.tools import remote
from parlour.evaluation.tools.trials import pass_k

KEY = "sk-test-0123456789"
FUNCTION = """
def respond(messages, tools):
    if messages[-1]["role"] == "user":
        return {"tool_calls": [{"function": {"name": tools[0]["function"]["name"]}}]}
    return "Hmm."

class Chatty:
    def say(self, text):
        return {"role": "assistant", "content": None, "tool_calls": [{"id": "a"}]}

class Plain:
    def say(self, text):
        return {"role": "assistant", "content": "Hmm."}
"""


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


class Parrot:
    """A server whose model knows the expert's dialogues by heart. `fault` may answer first."""

    def __init__(self, dialogues):
        self.replies = {
            json.dumps(record["messages"][:place]): message
            for record in dialogues
            for place, message in enumerate(record["messages"])
        }
        self.requests = []
        self.fault = lambda body: None
        self.app = FastAPI()
        self.app.post("/v1/chat/completions")(self.complete)

    async def complete(self, request: Request):
        body = await request.json()
        self.requests.append(body | {"key": request.headers.get("authorization")})
        message = self.replies.get(json.dumps(body["messages"]), {"content": "Hmm."})
        usage = {"prompt_tokens": 10, "completion_tokens": 3}
        return self.fault(body) or {"choices": [{"message": message}], "usage": usage}


@pytest.fixture
def expert(cellar, parlour_, tmp_path):
    path = tmp_path / "expert.jsonl"
    scores = parlour_("eval", "tool-expert", "--world", cellar.folder, "-n", 8, "--save", path)
    return scores, read(path)


@pytest.fixture
def server(expert, host, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(remote, "PAUSES", (0.0, 0.0))
    parrot = Parrot(expert[1])
    parrot.url = f"{host(parrot.app)}v1"
    return parrot


@pytest.fixture
def command(cellar, server):
    return ["eval", "openai:parrot", "--base-url", server.url, "--world", cellar.folder, "-n", 8]


def test_a_server_is_scored_as_the_agent_behind_it(parlour_, command, server, expert, tmp_path):
    scores = parlour_(*command, "--trials", 2, "--save", tmp_path / "saved.jsonl")
    assert scores["success"] == scores["pass_k"] == expert[0]["success"] > 0.5
    assert (scores["n"], scores["success_ci95"]) == (8, expert[0]["success_ci95"])
    assert scores["tokens"] == 13 * len(server.requests)
    saved = read(tmp_path / "saved.jsonl")
    assert [record["messages"] for record in saved[::2]] == [r["messages"] for r in expert[1]]
    first = server.requests[0]
    assert (first["model"], first["key"]) == ("parrot", f"Bearer {KEY}")
    assert first["tools"] == saved[0]["tools"]
    assert KEY not in parlour_.out + parlour_.err + json.dumps(saved)


def test_a_busy_server_is_tried_again(parlour_, command, server, expert):
    tries = Counter()

    def busy(body):
        tries[asked := json.dumps(body["messages"])] += 1
        if len(body["messages"]) == 2 and tries[asked] < 3:
            return JSONResponse({}, [429, 503][tries[asked] - 1])
        return None

    server.fault = busy
    assert parlour_(*command)["success"] == expert[0]["success"]


def test_a_stopped_scoring_goes_on_where_it_was(parlour_, command, server, expert, tmp_path):
    path = tmp_path / "saved.jsonl"
    journal = tmp_path / "saved.jsonl.partial"
    command = [*command, "--save", path, "--at-once", 1]
    served = [record["messages"][1] for record in expert[1][:3]]
    server.fault = lambda body: body["messages"][1] not in served and JSONResponse({}, 500)
    assert "does not reply" in parlour_.refuses(*command)
    assert not path.exists()
    assert "another seed" in parlour_.refuses(*command, "--seed", 1)

    journal.write_text(journal.read_text() + '{"id": 3, "tri')
    server.fault = lambda body: body["messages"][1] in served and JSONResponse({}, 500)
    scores = parlour_(*command)
    assert [record["messages"] for record in read(path)] == [r["messages"] for r in expert[1]]
    replies = sum(m["role"] == "assistant" for record in expert[1] for m in record["messages"])
    assert (scores["success"], scores["tokens"]) == (expert[0]["success"], 13 * replies)
    assert not journal.exists()


def test_the_report_shows_each_failure_as_text(parlour_, command, server, tmp_path):
    call = {"function": {"name": "<script>", "arguments": "{"}}
    server.fault = lambda body: {"choices": [{"message": {"tool_calls": [call] * 11}}]}
    scores = parlour_(*command, "--report", tmp_path / "report.html")
    assert scores["failures"] == {"too many tool calls": 8}
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;" in page and "<script>" not in page


def test_pass_k_is_the_chance_that_k_trials_all_succeed():
    assert [pass_k([3, 2, 0], 3, k) for k in (1, 2, 3)] == pytest.approx([5 / 9, 4 / 9, 1 / 3])


def test_a_function_is_given_the_tools(cellar, tmp_path):
    (tmp_path / "own.py").write_text(FUNCTION)
    name = f"{tmp_path}/own.py:respond"
    scores = parlour.evaluate(name, tools=True, world=cellar.folder, n=2, patience=1)
    assert scores["success"] == 0
    assert json.loads(scores["failed"][0]["messages"][3]["content"])["count"] == 240


def test_a_chat_message_from_an_agent_without_our_tools(parlour_, cellar, tmp_path):
    (tmp_path / "own.py").write_text(FUNCTION)
    flags = ["--world", cellar.folder, "--text", "-n", 1]
    assert "give --tools" in parlour_.refuses("eval", f"{tmp_path}/own.py:Chatty", *flags)
    [failed] = parlour_("eval", f"{tmp_path}/own.py:Plain", *flags)["failed"]
    assert failed["turns"][0]["system_text"] == "Hmm."


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["openai:m"], "needs --base-url"),
        (["tool-expert", "--base-url", "http://localhost"], "is for openai:MODEL"),
        (["tool-expert", "--trials", 0], "--trials must be between"),
        (["tool-expert", "--noise", 0.1], "noise does not apply"),
    ],
)
def test_bad_flags_are_refused(parlour_, cellar, words, complaint):
    assert complaint in parlour_.refuses("eval", *words, "--world", cellar.folder)


class TestHuggingFace:
    @pytest.fixture
    def folder(self, tmp_path):
        """A random model that reads bytes, whose chat template knows nothing of tools."""
        import torch
        import transformers
        from tokenizers import Tokenizer, decoders, models, pre_tokenizers

        letters = sorted(pre_tokenizers.ByteLevel.alphabet())
        core = Tokenizer(models.BPE({letter: n for n, letter in enumerate(letters)}, []))
        core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        core.decoder = decoders.ByteLevel()
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="</s>")
        tokenizer.chat_template = "{% for m in messages %}{{ m.content[-300:] }}</s>{% endfor %}"
        tokenizer.save_pretrained(tmp_path / "model")
        torch.manual_seed(0)
        sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
        config = transformers.LlamaConfig(
            vocab_size=257, num_hidden_layers=1, initializer_range=1.0, **sizes
        )
        transformers.LlamaForCausalLM(config).save_pretrained(tmp_path / "model")
        return tmp_path / "model"

    def test_it_is_scored_and_its_samples_repeat(self, parlour_, cellar, folder):
        flags = ["--world", cellar.folder, "-n", 1, "--patience", 1, "--max-tokens", 4]
        flags += ["--trials", 2, "--temperature", 1.5]
        scores = parlour_("eval", f"hf:{folder}", *flags)
        first, second = (failed["messages"] for failed in scores["failed"])
        assert first != second
        assert scores["completion_tokens"] > 0
        assert parlour_("eval", f"hf:{folder}", *flags) == scores

    def test_its_cache_changes_nothing_and_its_calls_are_read(self, folder):
        from parlour.evaluation.tools.local import LocalModel

        model = LocalModel(str(folder), 6, None)
        first, second = ([{"role": "user", "content": f"A wine, {x}"}] for x in ("red", "white"))
        alone = model(second, [])
        assert model(first, []) != alone
        assert model(second, []) == alone
        text = 'Well. <tool_call>{"name": "look_up", "arguments": {"row_id": "a"}}</tool_call></s>'
        [call] = model._parsed(model._tokenizer.encode(text), [], [])["tool_calls"]
        assert call["function"] == {"name": "look_up", "arguments": {"row_id": "a"}}
