"""The pretrained encoders, and the readers that are fitted from them."""

from dataclasses import dataclass

from adapters.models.hub import Pinned

ROBERTA = Pinned(
    "FacebookAI/roberta-base",
    "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    {
        "config.json": "ef0185e2aae6e06c5f105a285006952c340e20c7dbf43c86ec82601b13fc45e9",
        "tokenizer.json": "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
        "model.safetensors": "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
    },
)
GRANITE = Pinned(
    "ibm-granite/granite-embedding-107m-multilingual",
    "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    {
        "config.json": "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf",
        "tokenizer.json": "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78",
        "model.safetensors": "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
    },
)


@dataclass(frozen=True)
class Plan:
    base: Pinned
    layers: int
    learning_rate: float
    # The share of the English rows, and how often the others, are seen in one pass.
    english_share: float
    other_repeats: float
    # And the share of the ordinary chat that has no label of its own.
    chat_share: float
    # And of the posts that only the English reader has read.
    imitated_share: float = 0
    # The lowest layers, which stay as the base has them.
    frozen_layers: int = 0


PLANS = {
    "quick": Plan(
        GRANITE, 2, 3e-4, english_share=1, other_repeats=0.6, chat_share=0.7, imitated_share=1
    ),
    "multilingual": Plan(GRANITE, 6, 1.5e-4, english_share=0.1, other_repeats=1.5, chat_share=0.01),
    "english": Plan(
        ROBERTA, 12, 5e-5, english_share=1, other_repeats=0, chat_share=0.1, frozen_layers=3
    ),
    "judgement": Plan(ROBERTA, 12, 4e-4, english_share=1, other_repeats=0, chat_share=1),
}
