"""A causal or encoder-decoder language model in this process."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chartsift.core.errors import UserError
from chartsift.core.files import read_json
from chartsift.core.hashing import file_hash
from chartsift.models.batches import Prefix, padded, run_batches
from chartsift.models.call_cache import Batches, CallCache, Output
from chartsift.models.hardware import dtype_name, import_bitsandbytes, import_transformers
from chartsift.models.hub import ADAPTER_FILES, Weights
from chartsift.models.language import HARMLESS, LEAST_MASS, NO_OPTION, Question, Request, spellings
from chartsift.models.thinking import lacks_thinking_switch, without_thinking
from chartsift.models.tokenizer import load_tokenizer, tokenizer_fixes

# T5's vocabulary lacks these, and "BP <90" must keep its sign.
_FOR_T5 = str.maketrans({"<": " less than ", "{": "(", "}": ")", "~": " about ", "\\": "/", "`": "'", "^": " "})
# All that is kept of a model's own settings for writing. Its penalties and bans would keep it from quoting the note.
_SPECIAL_TOKENS = ("bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id", "forced_bos_token_id")
_PENALTIES = {"repetition_penalty": 1, "no_repeat_ngram_size": 0, "min_length": 0, "num_beams": 1}  # as when off
_TAG_TOKENS = 6  # enough to spell `<think>`
Past = dict[str, Any]  # the argument that gives a model what it kept of a batch's prefix; empty if there is none


class LocalModel:
    """Runs a Hugging Face language model, with a LoRA adapter if one is given. Weights load on the first miss."""

    def __init__(
        self, weights: Weights, device: str, four_bit: bool, calls: CallCache, adapter: Path | None = None
    ) -> None:
        self._adapter = adapter
        self._option_tokens: dict[str, list[int]] = {}
        self._weights, self._device, self._four_bit, self._calls = weights, device, four_bit, calls
        config = read_json(weights.folder / "config.json")
        self._encoder_decoder = bool(config.get("is_encoder_decoder"))
        self._t5 = config.get("model_type") == "t5"
        self._gated_gelu = self._t5 and config.get("feed_forward_proj") == "gated-gelu"
        self._context = int(config.get("max_position_embeddings") or config.get("n_positions") or 512)
        self._adapter_hashes = "".join(f" {file_hash(adapter / name)}" for name in ADAPTER_FILES) if adapter else ""

    @cached_property
    def _key(self) -> str:
        """Name the model in the call cache. This imports torch, so it waits for the first call."""
        folder, numbers = self._weights.folder, f"{self._device} {dtype_name(self._device)} {self._four_bit}"
        # Only a model whose prompts are mended gets a longer name, so the calls of all others stay in the cache.
        mended = [*tokenizer_fixes(folder), *["no_thinking"] * lacks_thinking_switch(folder)]
        return " ".join([f"{self._weights.revision} {numbers}{self._adapter_hashes}", *mended])

    def choose(self, questions: Sequence[Question]) -> list[NDArray[np.float32] | None]:
        calls = [[self._readable(q.prompt), q.options] for q in questions]
        outputs = self._fetch("choose", calls, questions, self._choose)
        return [None if output is None else np.frombuffer(output, np.float32) for output in outputs]

    def generate(self, requests: Sequence[Request]) -> list[str | None]:
        if self._t5 and any(request.schema for request in requests):
            raise UserError(f"{self._weights.name} cannot write JSON. Name a causal model as `writer` under [models].")
        calls = [[self._readable(r.prompt), r.max_tokens, r.schema, r.sampling] for r in requests]
        own = read_json(self._weights.folder / "generation_config.json", {})
        had_penalty = any(own.get(name) not in (None, off) for name, off in _PENALTIES.items())
        outputs = self._fetch("generate plainly" if had_penalty else "generate", calls, requests, self._generate)
        return [None if output is None else output.decode() for output in outputs]

    def _fetch(
        self,
        operation: str,
        calls: Sequence[object],
        asked: Sequence[Question | Request],
        run: Callable[[list[bytes], list[str]], Batches],
    ) -> list[bytes | None]:
        """Return each call's output from the cache, or from `run`, which is also given each prompt's prefix."""
        inputs, owners = [json.dumps(call).encode() for call in calls], [each.owner for each in asked]
        prefix_of = {rendered: each.prefix for rendered, each in zip(inputs, asked, strict=True)}

        def compute(missing: list[bytes]) -> Batches:
            return run(missing, [self._readable(prefix_of[rendered]) for rendered in missing])

        weights = self._adapter.name if self._adapter else self._weights.revision
        return self._calls.fetch(f"{operation} {self._key}", inputs, owners, compute, weights, self._weights.name)

    def _readable(self, prompt: str) -> str:
        """Replace the characters that the tokenizer cannot read."""
        prompt = prompt.encode(errors="replace").decode()
        return prompt.translate(_FOR_T5) if self._t5 else prompt

    @cached_property
    def _tokenizer(self) -> Any:
        return load_tokenizer(self._weights.folder)

    @cached_property
    def _model(self) -> Any:
        return self._load()

    def _load(self, trainable: bool = False) -> Any:
        transformers = import_transformers()
        if self._four_bit or self._adapter or trainable:
            import_bitsandbytes()  # before transformers or peft does
        options: dict[str, Any] = {"dtype": dtype_name(self._device), "device_map": self._device}
        if self._four_bit:
            options["quantization_config"] = transformers.BitsAndBytesConfig(
                load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=options["dtype"]
            )
        if self._gated_gelu:
            options["dense_act_fn"] = "gelu_pytorch_tanh"  # the same function in one kernel
        family = transformers.AutoModelForSeq2SeqLM if self._encoder_decoder else transformers.AutoModelForCausalLM
        model = family.from_pretrained(self._weights.folder, **options)
        kept = {name: getattr(model.generation_config, name, None) for name in _SPECIAL_TOKENS}
        model.generation_config = transformers.GenerationConfig(**kept)
        if self._adapter:  # not merged: rounding to bfloat16 or four bits would lose most of a small update
            from peft import PeftModel

            model = PeftModel.from_pretrained(model, self._adapter, is_trainable=trainable, torch_device=self._device)
        return model.eval()

    def _ids(self, prompt: str) -> list[int]:
        """Tokenize a prompt inside the chat template. Control tokens typed in a note stay text."""
        if self._encoder_decoder or not self._tokenizer.chat_template:
            return list(self._tokenizer.encode(prompt, split_special_tokens=True))
        before, after = self._template
        return [*before, *self._tokenizer.encode(prompt, add_special_tokens=False, split_special_tokens=True), *after]

    @cached_property
    def _template(self) -> list[list[int]]:
        turn = [{"role": "user", "content": "\0"}]
        text = self._tokenizer.apply_chat_template(
            turn, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        before, after = text.split("\0")
        if lacks_thinking_switch(self._weights.folder):
            after = without_thinking(after, partial(self._first_words, before + HARMLESS + after))
        return [self._tokenizer.encode(part, add_special_tokens=False) for part in (before, after)]

    def _first_words(self, text: str) -> str:
        """Return how the model goes on from a text. Its adapter is off, so that training and serving see the same."""
        ids = self._tokenizer.encode(text, add_special_tokens=False)
        with getattr(self._model, "disable_adapter", nullcontext)():
            written = self._model.generate(**self._padded([ids], len(ids)), max_new_tokens=_TAG_TOKENS)
        return str(self._tokenizer.decode(written[0, len(ids) :]))

    def _tokens_for(self, option: str) -> list[int]:
        """Return the single tokens that spell an option, with or without a space in front."""
        if option not in self._option_tokens:
            forms = [space + form for form in spellings(option) for space in ("", " ")]
            encoded = [self._tokenizer.encode(form, add_special_tokens=False) for form in forms]
            self._option_tokens[option] = sorted({ids[0] for ids in encoded if len(ids) == 1})
        if not self._option_tokens[option]:
            raise UserError(f"`{option}` is not one token for {self._weights.name}. Use another option word or model.")
        return self._option_tokens[option]

    def _padded(self, batch: list[list[int]], width: int) -> dict[str, Any]:
        return padded(batch, width, self._tokenizer.pad_token_id or 0, self._device, left=not self._encoder_decoder)

    def _next_logits(self, batch: list[list[int]], width: int, past: Past | None = None) -> Any:
        """Return each row's logits for its next token."""
        inputs = self._padded(batch, width)
        if self._encoder_decoder:
            inputs["decoder_input_ids"] = inputs["input_ids"].new_full(
                (len(batch), 1), self._model.config.decoder_start_token_id
            )
        else:
            inputs |= {"position_ids": (inputs["attention_mask"].cumsum(1) - 1).clamp(min=0), "logits_to_keep": 1}
        if past:
            [cache] = past.values()
            inputs |= past | {name: inputs[name][:, cache.get_seq_length() :] for name in ("input_ids", "position_ids")}
        return self._model(**inputs, use_cache=bool(past)).logits[:, -1].float()

    def _option_logits(self, logits: Any, options: Sequence[str]) -> Any:
        import torch

        return torch.stack([logits[self._tokens_for(option)].logsumexp(0) for option in options])

    def _floor(self, options: Sequence[str]) -> float:
        """Return the least log probability that the options must have between them, or their odds are noise."""
        # An adapter is trained on the options' odds alone, and flan-t5 puts a bracket before a letter.
        lettered = self._encoder_decoder and all(len(option) == 1 for option in options)
        return -math.inf if self._adapter or lettered else math.log(LEAST_MASS)

    def _choose(self, inputs: list[bytes], prefixes: list[str]) -> Batches:
        questions = [json.loads(rendered) for rendered in inputs]
        rows = [self._ids(prompt) for prompt, _ in questions]

        def run(members: list[int], width: int, past: Past) -> list[Output]:
            answers: list[Output] = []
            batch = self._next_logits([rows[n] for n in members], width, past).cpu()
            for index, logits in zip(members, batch, strict=True):
                options = self._option_logits(logits, questions[index][1])
                evaded = options.logsumexp(0) - logits.logsumexp(0) < self._floor(questions[index][1])
                answers.append(NO_OPTION if evaded else options.softmax(0).numpy().tobytes())
            return answers

        fitting = {index: row for index, row in enumerate(rows) if len(row) <= self._context}
        return self._run_batches("Asking the language model", fitting, prefixes, run, quiet_below=20)

    def _generate(self, inputs: list[bytes], prefixes: list[str]) -> Batches:
        requests = [Request(prompt, most, schema, "", draw) for prompt, most, schema, draw in map(json.loads, inputs)]
        rows = [self._ids(request.prompt) for request in requests]
        by_limit: dict[int, dict[int, list[int]]] = defaultdict(dict)
        for index, (row, request) in enumerate(zip(rows, requests, strict=True)):
            if len(row) + (0 if self._encoder_decoder else request.max_tokens) <= self._context:
                by_limit[request.max_tokens][index] = row

        def run(members: list[int], width: int, past: Past) -> list[Output]:
            return self._write([rows[n] for n in members], width, [requests[n] for n in members], past)

        for fitting in by_limit.values():
            yield from self._run_batches("Writing replies", fitting, prefixes, run, quiet_below=2)

    def _run_batches(
        self,
        what: str,
        rows: Mapping[int, list[int]],
        prefixes: Sequence[str],
        run: Callable[[list[int], int, Past], list[Output]],
        quiet_below: int,
    ) -> Batches:
        """Have `run` answer each batch, given what the model kept from reading the batch's prefix, if it has one."""
        from chartsift.models.prefix import PrefixCache, can_share, shared_tokens

        shared: dict[int, Prefix] = {}
        if any(prefixes) and not self._encoder_decoder and can_share(self._model):
            openings = {prefix: self._ids(prefix) for prefix in set(prefixes)}
            shared = {
                index: shared_tokens(row, openings[prefixes[index]]) for index, row in rows.items() if prefixes[index]
            }
        cache = PrefixCache(self._model)

        def run_after_prefix(members: list[int], width: int) -> list[Output]:
            prefix, paddings = shared.get(members[0]), [width - len(rows[index]) for index in members]
            return run(members, width, cache.for_batch(prefix, paddings) if prefix else {})

        lengths = {index: len(row) for index, row in rows.items()}
        return run_batches(what, lengths, self._device, run_after_prefix, quiet_below, prefixes=shared)

    def _write(self, batch: list[list[int]], width: int, requests: list[Request], past: Past) -> list[Output]:
        """Generate a batch's replies. One that its token limit cut off is None."""
        from chartsift.models.decoding import JsonConstraint, Sampler

        processors: list[Any] = [JsonConstraint(self._tokenizer, requests)] if any(r.schema for r in requests) else []
        processors += [Sampler(requests)] if any(request.sampling for request in requests) else []
        stops = np.atleast_1d(self._model.generation_config.eos_token_id).tolist()
        written = self._model.generate(
            **self._padded(batch, width),
            max_new_tokens=requests[0].max_tokens,
            pad_token_id=stops[0],
            logits_processor=processors,
            **past,
        )[:, 1 if self._encoder_decoder else width :].tolist()
        decode = partial(self._tokenizer.decode, skip_special_tokens=True)
        return [decode(reply).encode() if reply[-1] in stops else None for reply in written]
