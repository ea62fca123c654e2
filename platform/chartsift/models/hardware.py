"""Chooses the number format for a device, and sets up torch's libraries."""

import logging
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from chartsift.core.errors import UserError


@cache
def dtype_name(device: str) -> str:
    """Return bfloat16 where the hardware has it, else float32. Emulated, bfloat16 is several times slower."""
    import torch

    if device == "cuda":
        if not torch.cuda.is_available():
            raise UserError('No CUDA GPU was found. Set profile = "cpu" in chartsift.toml, or install CUDA PyTorch.')
        # cuDNN's attention builds a plan for every new shape, and is the suspect in training that went to NaN.
        torch.backends.cuda.enable_cudnn_sdp(False)
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
        native = native and torch.ops.mkldnn._is_mkldnn_bf16_supported()  # ONEDNN_MAX_CPU_ISA=AVX2 turns it off
    return "bfloat16" if native else "float32"


def diverged(folder: Path) -> bool:
    """Tell whether any weight is not a number. Such a model would find nothing in any text, and raise no error."""
    from safetensors.torch import load_file

    return not all(t.isfinite().all() for file in folder.glob("*.safetensors") for t in load_file(file).values())


def import_transformers() -> Any:
    """Import transformers with its load reports and progress bars off, as they would bury ours."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


@cache
def import_bitsandbytes() -> None:
    """Import bitsandbytes with `kernels` hidden from it. On some processors it would download code and run it."""
    before = {"kernels": sys.modules["kernels"]} if "kernels" in sys.modules else {}
    logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)  # it would advise installing them
    sys.modules["kernels"] = None  # type: ignore[assignment]
    try:
        with suppress(ImportError):  # it has no wheels for some platforms
            import bitsandbytes  # noqa: F401
    finally:
        del sys.modules["kernels"]
        sys.modules.update(before)
