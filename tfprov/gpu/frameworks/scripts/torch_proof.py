"""How known_values.py computes with PyTorch."""
# mypy: allow-untyped-defs, allow-untyped-calls
# mypy: disable-error-code="import-not-found, import-untyped"

import re
import sys


class Framework:
    title = "PyTorch"

    def __init__(self, on_gpu):
        import torch

        self.torch, self.version = torch, str(torch.__version__)
        self.cpu, self.gpus = torch.device("cpu"), []
        if on_gpu:
            torch.cuda.init()  # says why it cannot, where a count would just be 0
            self.gpus = [torch.device("cuda", index) for index in range(torch.cuda.device_count())]
        for gpu in self.gpus:
            card, built = torch.cuda.get_device_capability(gpu), torch.cuda.get_arch_list()
            if not any(serves(code, card) for code in built):
                problem = "PyTorch {} has no code for capability {}.{}, only for {}"
                sys.exit(problem.format(self.version, card[0], card[1], " ".join(built)))

    def compute(self, operation, inputs, device):
        torch = self.torch
        function = {"product": torch.matmul, "convolution": torch.nn.functional.conv2d}[operation]
        result = function(*(torch.tensor(values, device=device) for values in inputs))
        return result, result.device == device


def serves(code, card):
    """sm_80 runs on the later minors of 8; the driver compiles compute_80 for any later card."""
    built_for = divmod(int(re.sub(r"\D", "", code)), 10)
    return built_for <= card and (code.startswith("compute_") or built_for[0] == card[0])
