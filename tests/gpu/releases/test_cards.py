import pytest

from tfprov.gpu.releases.cards import capability_of, cards
from tfprov.gpu.releases.gpus import with_capability


@pytest.mark.parametrize(
    ("capability", "spellings"),
    [
        ("12.0", "12.0|120|sm_120|SM120|RTX 5090|5090|NVIDIA GeForce RTX 5070 Ti Laptop GPU"),
        ("12.0", "RTX PRO 6000|NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition"),
        ("9.0", "H100|NVIDIA H100 80GB HBM3|h200-nvl|GH200 480GB"),
        ("8.9", "RTX 6000 Ada|NVIDIA RTX 4000 SFF Ada Generation|6000ada|L4|4070 Ti Super"),
        ("8.6", "86|compute_86|rtx3090|2x RTX 3090|RTX A6000|rtxa6000|Quadro RTX A6000|A10G|A40"),
        ("8.0", "A100|NVIDIA A100-SXM4-80GB|a100_40g|Tesla A100"),
        ("7.5", "Quadro RTX 6000|RTX 8000|T4|GeForce RTX 2070 with Max-Q Design|TITAN RTX"),
        ("7.0", "Tesla V100|Tesla V100-SXM2-16GB|TITAN V"),
        ("6.1", "GeForce GTX 1080 Ti|1080ti|GeForce\u00ae GTX\u00a01060 6GB|TITAN X (Pascal)|P40"),
        ("5.2", "980|GeForce GTX TITAN X"),
        ("2.0", "Quadro 6000"),
    ],
)
def test_what_people_and_nvidia_smi_write(capability, spellings):
    for text in spellings.split("|"):
        assert capability_of(text) == capability, text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("RTX 6000", "can mean Quadro RTX 6000 .7.5. or RTX 6000 Ada .8.9. or RTX PRO 6000"),
        ("Titan X", "can mean GTX TITAN X .5.2. or TITAN X .Pascal. .6.1."),
        ("RTX 5095", "Did you mean RTX 5090"),
        ("RTX PRO 3500", "Did you mean RTX 3500 Ada"),
        ("Radeon RX 7900 XTX", "nor a card that tfprov knows$"),
        ("NVIDIA", "nor a card that tfprov knows$"),
    ],
)
def test_no_card_is_guessed(text, message):
    with pytest.raises(ValueError, match=message):
        capability_of(text)


def test_each_card_is_found_by_its_own_name():
    for card in cards():
        assert capability_of(card.label) == card.capability
        assert with_capability(card.capability)
