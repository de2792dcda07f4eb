"""Settings that more than one package reads."""

from dataclasses import dataclass, replace

from clamp_core.errors import InputError

NO_MODEL = "none"
FAST_DETECTOR = "fast (simulator truth)"
"""The label on results that took their masks and names from the simulator."""


@dataclass(frozen=True)
class Models:
    """Hub names or local folders. The defaults are the `cpu` profile."""

    segmenter: str = "facebook/sam2.1-hiera-tiny"
    namer: str = NO_MODEL
    """A vision-language model to offer names beyond the everyday ones. It takes seconds a thing."""
    matcher: str = "google/siglip2-base-patch16-224"
    reader: str = "HuggingFaceTB/SmolLM3-3B"
    planner: str = "HuggingFaceTB/SmolVLM-500M-Instruct"
    pointer: str = NO_MODEL
    """A Molmo model, or its server, to find and name objects in place of the namer and the matcher."""
    device: str = "auto"
    """A torch device, or `auto` for a GPU if there is one."""
    things: str = ""
    """A file of taught things, or `none`. If empty, it is the user's own, once they have taught one."""

    @staticmethod
    def of_profile(profile: str, **chosen: str | None) -> "Models":
        """Returns the profile's models, apart from the stages that `chosen` gives a name for."""
        if profile not in PROFILES:
            raise InputError(f"The profile is {' or '.join(PROFILES)}, not '{profile}'.")
        return replace(PROFILES[profile], **{stage: name for stage, name in chosen.items() if name})

    def without_language(self) -> "Models":
        """Drops the language models, so that the goal is read by its words and the guide alone plans."""
        return replace(self, planner=NO_MODEL, reader=NO_MODEL)

    @property
    def local(self) -> list[str]:
        """The names of the models that this machine would run, as opposed to a server."""
        naming = (self.namer, self.matcher) if self.pointer.lower() == NO_MODEL else (self.pointer,)
        names = dict.fromkeys((self.segmenter, *naming, self.reader, self.planner))
        return [name for name in names if name.lower() != NO_MODEL and not is_server(name)]


_QWEN = "Qwen/Qwen3-VL-8B-Instruct"
PROFILES = {
    "cpu": Models(),
    "gpu": Models("facebook/sam2.1-hiera-large", reader=_QWEN, planner=_QWEN, pointer="allenai/Molmo2-8B"),
}
# Molmo2-8B has 8.7 billion parameters, which Ai2 exports as float32 (35 GB). Qwen3-VL-8B has 8.8 billion, in
# bfloat16 (17.5 GB), and SAM 2.1 large takes 0.9 GB. All three are loaded as bfloat16.
GPU_PROFILE_NOTICE = (
    "The gpu profile downloads about 53 GB, and its weights take about 36 GB of GPU memory. "
    "--pointer, --model and --reader can name servers instead."
)


def is_server(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))
