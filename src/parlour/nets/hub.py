"""Pretrained models, by hub name or folder. None brings code or pickles of its own."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import errors as hub_errors

from parlour.errors import InputError, needs_extra

WEIGHTS = {"use_safetensors": True, "trust_remote_code": False}
# Without it, a model that has no safetensors is loaded from an unmerged pull request, which
# transformers may first ask a service to open.
NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"


@contextmanager
def loading(name: str, failure: str = "cannot be had") -> Iterator[Any]:
    """Yield the transformers library, and turn whatever it raises into one message."""
    with needs_extra("text"):
        import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    callers_setting = os.environ.get(NO_CONVERSION)
    os.environ[NO_CONVERSION] = "1"
    try:
        yield transformers
    except InputError:
        raise
    except Exception as error:  # each architecture, and each file format, fails in its own way
        raise InputError(f"the model {name!r} {failure}: {_cause_of(error)}") from None
    finally:
        if callers_setting is None:
            os.environ.pop(NO_CONVERSION, None)
        else:
            os.environ[NO_CONVERSION] = callers_setting


def _cause_of(error: BaseException) -> str:
    """Say what to do about a failed download. Transformers wraps the hub's errors in its own."""
    is_wrapper = type(error) is OSError and error.__cause__
    match error.__cause__ if is_wrapper else error:
        case hub_errors.GatedRepoError():
            return "it is gated; accept its terms on the hub, then run `hf auth login`"
        case hub_errors.RepositoryNotFoundError() | hub_errors.HFValidationError():
            return "no folder or public model has that name; for a private one, set HF_TOKEN"
        case hub_errors.HfHubHTTPError(response=response):
            status = response.status_code
            return f"the hub answered {status}; try again later, or give a folder that holds it"
        case hub_errors.LocalEntryNotFoundError() | hub_errors.HTTPError():
            return "it could not be downloaded; go online, or give a folder that holds it"
    return (str(error).strip() or repr(error)).splitlines()[0]


def load_pretrained(auto_class: Any, name: str, **options: Any) -> Any:
    """Load a model in float32, and refuse it if any weight would be left random.

    Only a pooler may be absent: classifiers are saved without one, and nothing here reads it.
    """
    model, report = auto_class.from_pretrained(
        name,
        dtype=torch.float32,
        output_loading_info=True,
        ignore_mismatched_sizes=True,  # so that the report names them
        **WEIGHTS,
        **options,
    )
    complaint = f"the model {name!r} is not a whole {type(model).__name__}"
    missing = [key for key in report["missing_keys"] if "pooler" not in key.split(".")]
    if missing:
        raise InputError(f"{complaint}: its weights lack {min(missing)}")
    if report["mismatched_keys"]:
        key, *_ = min(report["mismatched_keys"])
        raise InputError(f"{complaint}: {key} has another shape than its config gives")
    return model.eval()


def file_of(name: str, file: str) -> Path:
    """Return the path of one of a model's files, downloaded if need be."""
    with loading(name) as transformers:
        path = transformers.utils.cached_file(name, file)
        if path is None:
            raise FileNotFoundError(f"it has no {file}")
        return Path(path)
