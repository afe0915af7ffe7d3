"""Runs a model's own `generate`, with compiled programs in the place of its `forward`."""

from typing import Any

from opmath._backend.options import Options
from opmath._generation.decoder import Decoder
from opmath._generation.forward import Forward
from opmath._generation.snapshot import Snapshot
from opmath._generation.weights import copy_shallowly

_IN_PLACE_CACHES = ("static", "sliding_window", "hybrid", "hybrid_chunked")


class CompiledGenerate:
    """The model's `generate`. Calls may overlap."""

    def __init__(self, model: Any, max_length: int, options: Options) -> None:
        self._model, self._max_length, self._options = model, max_length, options
        self._decoder: Decoder | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._model, self._max_length, self._options)

    def get_decoder(self) -> Decoder:
        snapshot, decoder = Snapshot(self._model), self._decoder
        if decoder is None or not decoder.snapshot.matches(snapshot):
            # The old packed weights are freed first.
            decoder = self._decoder = None
            decoder = self._decoder = Decoder(
                self._model, snapshot, self._max_length, self._options
            )
        return decoder

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Our cache is updated in place already, and these would have transformers compile too.
        config = kwargs.get("generation_config") or self._model.generation_config
        if kwargs.get("cache_implementation", config.cache_implementation) in _IN_PLACE_CACHES:
            kwargs["cache_implementation"] = None
        stand_in = copy_shallowly(self._model)
        vars(stand_in).update(forward=Forward(self.get_decoder()), _compiled_call_impl=None)
        # `generate` asks for the device twice for each token, which searches for a parameter.
        first = next(self._model.parameters(), None)
        stand_in._parameters = {"_first": first, **stand_in._parameters}
        return type(stand_in).generate(stand_in, *args, **kwargs)
