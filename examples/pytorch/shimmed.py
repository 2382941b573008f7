"""An unchanged model from `transformers`, with random weights: by itself, with the shim, and tuned.

python examples/pytorch/shimmed.py --build build --library build/library --budget 1m

The default has Llama 8B's sizes. Each contender is a process, and they take turns. One more logs the
calls that are tuned.
"""

import argparse
import functools
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from contenders import process

STEPS, ROUNDS = 6, 25
OUR_KERNEL = re.compile(r"(wgmma|transposing|bf16x6|d?mma|thin|simt|reduce|realign|convert)_[a-z]+\d")
VENDOR_KERNEL = re.compile(r"nvjet|gemm|gemv|splitKreduce", re.IGNORECASE)


class Workload(NamedTuple):
    config: Path | None
    prompt: int
    batch: int


class Run(NamedTuple):
    prefill_ms: float
    decode_ms: float  # a step
    logits: Any  # of the prompt's last token, and of each step


def llama_8b() -> transformers.PretrainedConfig:
    return transformers.LlamaConfig(
        vocab_size=128256, intermediate_size=14336, num_key_value_heads=8, max_position_embeddings=8192
    )


@functools.cache
def random_model(config_file: Path | None) -> torch.nn.Module:
    config = transformers.AutoConfig.from_pretrained(config_file) if config_file else llama_8b()
    torch.manual_seed(0)
    with torch.device("cuda"):
        return transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()


def now_ms() -> float:
    torch.cuda.synchronize()
    return 1000 * time.perf_counter()


def run(work: Workload, steps: int = STEPS) -> Run:
    model = random_model(work.config)
    seeded = torch.Generator().manual_seed(1)
    shape = (work.batch, work.prompt + steps)
    tokens = torch.randint(model.config.vocab_size, shape, generator=seeded).cuda()
    with torch.inference_mode():
        start = now_ms()
        outputs = [model(tokens[:, : work.prompt], logits_to_keep=1)]
        middle = now_ms()
        for at in range(work.prompt, work.prompt + steps):
            outputs.append(model(tokens[:, at : at + 1], past_key_values=outputs[-1].past_key_values))
        end = now_ms()
    logits = torch.cat([output.logits for output in outputs]).float().cpu().numpy()
    return Run(middle - start, (end - middle) / steps, logits)


def run_in_f32(work: Workload) -> Run:
    random_model(work.config).float()
    torch.cuda.empty_cache()
    return run(work)


def kernel_times(work: Workload) -> Counter[str]:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        run(work, steps=1)
    return Counter({event.key: event.device_time_total for event in profile.key_averages()})


def print_served_share(times: Counter[str]) -> None:
    ours = sum(time for name, time in times.items() if OUR_KERNEL.match(name))
    theirs = {name: time for name, time in times.items() if VENDOR_KERNEL.search(name)}
    print(f"{ours / (ours + sum(theirs.values())):.2%} of GEMM time is served; the rest, in us: {theirs}")


def compare(contenders: dict[str, ProcessPoolExecutor], work: Workload) -> None:
    for warming in [pool.submit(run, work) for pool in contenders.values()]:
        warming.result()
    runs: dict[str, list[Run]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, pool in contenders.items():
            runs[name].append(pool.submit(run, work).result())
    for name, own in runs.items():
        prefill = statistics.median(each.prefill_ms for each in own)
        decode = statistics.median(each.decode_ms for each in own)
        print(f"{name}: prefill {prefill:.2f} ms, decode {decode:.2f} ms a step")

    print_served_share(contenders["shim"].submit(kernel_times, work).result())
    exact = torch.from_numpy(contenders["cuBLAS"].submit(run_in_f32, work).result().logits)
    for name, own in runs.items():
        error = (torch.from_numpy(own[-1].logits) - exact).norm() / exact.norm()
        print(f"{name}: the logits differ from those in f32 by {error:.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default="build", help="or the prefix of an installed copy")
    parser.add_argument("--library", type=Path, required=True)
    parser.add_argument("--budget", default="1m", help="for tune")
    parser.add_argument("--config", type=Path, help="the config.json of another causal language model")
    parser.add_argument("--prompt", type=int, default=2048, help="tokens")
    parser.add_argument("--batch", type=int, default=1, help="sequences")
    options = parser.parse_args()
    work = Workload(options.config and options.config.resolve(strict=True), options.prompt, options.batch)
    shim = {
        "LD_PRELOAD": options.build.resolve() / "lib/libtilesmith_cublas.so",
        "TILESMITH_LIBRARY": options.library,
    }
    with tempfile.TemporaryDirectory() as folder:
        log, tuned = Path(folder, "calls.log"), Path(folder, "tuned")
        contenders = {
            "cuBLAS": process(),
            "shim": process(**shim),
            "tuned": process(**shim, TILESMITH_OVERLAY=tuned),
        }
        with process(**shim, TILESMITH_LOG=log, TILESMITH_SHIM_REPORT=1) as logging:
            logging.submit(run, work).result()
        tune = [options.build / "bin/tilesmith", "tune", log, "--budget", options.budget, "-o", tuned]
        subprocess.run(tune, check=True)
        compare(contenders, work)


if __name__ == "__main__":
    main()
