"""For each exercise, the library functions and classes that would do all of it.

A name stands for any library's function or class of that name, whatever its capitals and inner
underscores, and for all that is in a module of that name. `*` stands for any letters. With a
package in front, as in `hodl.score`, it is only that package's, however deep inside.

NumPy and Python's own modules are what answers are made of, so none of theirs is listed.
"""

from fnmatch import fnmatchcase

_PACKAGES = {"np": "numpy", "tf": "tensorflow", "ops": "keras", "layers": "keras"}

_ATTENTION = "attention *dot_product_attention hodl.wide_heads"
_HEADS = "keras.attention hodl.MultiHeadAttention torch.*multi_head_attention*"
_POSITIONS = "hodl.PositionalEmbedding keras_hub.*PositionEmbedding"
_BLOCK = f"{_HEADS} TransformerEncoder* TransformerDecoder*"
_MODEL = f"{_BLOCK} {_POSITIONS} hodl.GPT hodl.BERT hodl.Llama transformers.* keras_hub.models"
_SLOT_SCORES = "hodl.score hodl.span_f1 hodl.tag_scores seqeval"
_F1 = "f1_score fbeta_score precision_recall_fscore_support"
_CROSS_ENTROPY = "*cross_entropy* log_loss nll_loss"
_LOOK_UP = "TextVectorization IndexLookup keras.Tokenizer CountVectorizer hodl.Vocabulary"
_TOKENIZERS = "tokenizers.* tiktoken sentencepiece transformers.* keras_hub.tokenizers"
_BPE = f"{_TOKENIZERS} hodl.BPE hodl.merges"
_WORD_PIECE = f"{_TOKENIZERS} hodl.WordPiece"
_SAMPLING = "hodl.sampling transformers.generation keras_hub.samplers"
_GENERATION = "hodl.generation hodl.CausalLanguageModel transformers.generation keras_hub.samplers"
_ROTARY = "hodl.grouped *rotary*"
_FLIGHTS = "hodl.flights hodl.gold"

SHORTCUTS = {
    "00-dot-product": "",
    "01-write-tags": "",
    "01-accuracy": f"{_SLOT_SCORES} sklearn.accuracy_score keras.*accuracy* zero_one_loss",
    "01-group-spans": "hodl.spans seqeval",
    "01-span-f1": f"{_SLOT_SCORES} {_F1}",
    "01-one-word-back": "nltk.tag",
    "02-weighted-average": "",
    "02-cosine": "*cosine* scipy.cdist scipy.pdist scipy.correlation keras.Dot",
    "02-softmax": "*softmax* hodl.sampling",
    "02-self-attention": f"{_ATTENTION} {_HEADS}",
    "02-contextualize": "",
    "02-nearby-attention": f"{_ATTENTION} {_HEADS}",
    "03-count-parameters": "count_params",
    "03-one-query": f"{_ATTENTION} {_HEADS}",
    "03-mask": "hodl.combine_masks hodl.TransformerDecoder keras.attention",
    "03-attention": f"{_ATTENTION} {_HEADS}",
    "03-masked-head": f"{_ATTENTION} {_HEADS}",
    "03-design-a-head": "",
    "03-gradients": "GradientTape tensorflow.gradients_impl torch.autograd jax.*vjp* jax.*grad*",
    "04-join-heads": "MultiHeadAttention",
    "04-split-heads": "MultiHeadAttention",
    "04-multi-head-layer": _BLOCK,
    "04-count-parameters": f"{_HEADS} count_params",
    "04-head-contributions": "",
    "04-multi-head": f"{_BLOCK} MultiHeadAttention",
    "04-prune-heads": "transformers.*",
    "05-table-sizes": f"{_POSITIONS} count_params",
    "05-embed": f"{_POSITIONS} PositionalEmbedding",
    "05-positional-embedding": _POSITIONS,
    "05-sinusoids": "hodl.positions hodl._sinusoids SinePositionEncoding transformers.*",
    "05-offset-bias": "hodl.relative",
    "05-rotary": _ROTARY,
    "06-feed-forward": "hodl.feed_forward sklearn.neural_network",
    "06-layer-norm": "layer_norm* batch_norm* group_norm* instance_norm* rms_norm*",
    "06-norm-first": _BLOCK,
    "06-encoder-block": _BLOCK,
    "06-parameters": f"{_BLOCK} count_params",
    "06-numpy-block": _BLOCK,
    "07-to-ids": _LOOK_UP,
    "07-vectorize": _LOOK_UP,
    "07-build-tagger": f"{_MODEL} hodl.ablations hodl.Network",
    "07-masked-loss": _CROSS_ENTROPY,
    "07-count-positions": "",
    "07-make-batches": "hodl.ablations bucket_by_sequence_length",
    "07-read-tags": "",
    "07-recall-by-slot": f"{_SLOT_SCORES} recall_score precision_recall_fscore_support",
    "08-no-scale": f"{_HEADS} hodl.NoScale",
    "08-ablated-block": _BLOCK,
    "08-build-tagger": f"{_MODEL} hodl.ablations",
    "08-seed-interval": "scipy.ttest* scipy.interval scipy.bayes_mvs statsmodels.*confint*",
    "08-padding-share": "",
    "08-paired-bootstrap": "scipy.bootstrap",
    "08-range": "",
    "08-real-difference": "",
    "08-put-back": "hodl.ablations",
    "08-bootstrap": "scipy.bootstrap",
    "09-packed-mask": "hodl.leaks hodl.Network",
    "09-relative-attention": f"{_HEADS} hodl.attention *dot_product_attention",
    "09-swap-values": "hodl.augmentation",
    "09-transitions": "hodl.decoding",
    "09-viterbi-path": "hodl.decoding viterbi_decode crf_decode torchcrf",
    "09-crf-loss": "hodl.crf crf_log_* torchcrf",
    "09-swap": "hodl.augmentation",
    "09-may-follow": "hodl.decoding bio_transitions",
    "09-viterbi": "viterbi* crf_decode torchcrf",
    "10-next-weekday": _FLIGHTS,
    "10-clock-time": _FLIGHTS,
    "10-read-slots": _FLIGHTS,
    "10-flight-query": _FLIGHTS,
    "10-route-query": _FLIGHTS,
    "10-execution-accuracy": _FLIGHTS,
    "10-find-places": f"{_FLIGHTS} hodl.SlotTagger",
    "11-apply-merges": f"{_BPE} ByteTokenizer",
    "11-train-bpe": f"{_BPE} apply_merges train_bpe_fast",
    "11-tokenizer": _BPE,
    "11-train-bpe-fast": f"{_BPE} apply_merges train_bpe",
    "11-decode": f"{_BPE} ByteTokenizer",
    "11-stream": _BPE,
    "11-join-pieces": _WORD_PIECE,
    "11-longest-first": _WORD_PIECE,
    "11-best-cut": f"{_TOKENIZERS} hodl.unigram",
    "11-characters-that-fit": "",
    "12-bigram": "nltk.lm",
    "12-gpt": _MODEL,
    "12-generate": f"{_GENERATION} generate_with_cache",
    "12-sampling": _SAMPLING,
    "12-cached-attention": f"{_HEADS} hodl.cached",
    "12-generate-with-cache": _GENERATION,
    "12-perplexity": f"{_CROSS_ENTROPY} Perplexity",
    "12-examples": "hodl.small_llamas",
    "12-top-k": f"{_SAMPLING} sampling_probabilities",
    "12-top-p": f"{_SAMPLING} sampling_probabilities",
    "12-cache": "hodl.cached CachedAttention",
    "12-published-heads": "hodl.gpt2",
    "13-hide": "hodl.masking transformers.*",
    "13-bert": _MODEL,
    "13-mlm-head": "hodl.BERT transformers.* MaskedLMHead",
    "13-align": "hodl.fine_tuning",
    "13-batches": "hodl.fine_tuning",
    "13-piece-tagger": "hodl.fine_tuning transformers.models",
    "13-masked-loss": _CROSS_ENTROPY,
    "13-pair": _TOKENIZERS,
    "13-word-scores": "hodl.fine_tuning",
    "14-longest-input": "",
    "14-window-mask": "hodl.window",
    "14-chunk-keys": "hodl.window",
    "14-window-layer": f"{_HEADS} hodl.WindowAttention",
    "14-reach": "",
    "14-global-layer": f"{_HEADS} hodl.WindowAttention",
    "14-global-attention": "hodl.window GlobalWindowAttention",
    "15-to-bins": "hodl.bins Discretization KBinsDiscretizer",
    "15-from-ids": "hodl.bins",
    "15-patches": "extract_*patches* space_to_depth* torch.unfold InputSequence",
    "15-write-action": "hodl.Policy",
    "15-control-loop": "hodl.robot.recording hodl.robot.evaluation",
    "15-input-sequence": "hodl.PolicyNetwork",
    "15-soft-targets": "hodl.soft_bins",
    "15-choose-action": "hodl.Policy",
    "15-all-at-once": "",
    "16-ngrams": "sacrebleu nltk.translate",
    "16-decoder-block": _BLOCK,
    "16-teacher-forcing": "",
    "16-beam-search": f"{_GENERATION} *beam_search*",
    "17-rms-norm": "rms_norm* layer_norm*",
    "17-rotate": _ROTARY,
    "17-to-halves": "",
    "17-swiglu": "hodl.SwiGLU transformers.*",
    "17-grouped-attention": f"{_HEADS} hodl.GroupedQueryAttention transformers.*",
    "17-chat-prompt": "hodl.chat apply_chat_template",
    "18-read-answer": "",
    "18-training-example": "",
    "18-answer-loss": "",
    "18-lora": "enable_lora hodl.adapters peft",
    "18-merge": "enable_lora hodl.adapters peft",
    "19-recall": "top_k_accuracy_score *top_k_categorical_accuracy in_top_k*",
    "19-bm25": "hodl.BM25 rank_bm25 bm25s",
    "19-pool": "*pooling* hodl.*pool* hodl.search.encoder sentence_transformers",
    "19-mix": "",
    "19-prompt": "hodl.DocumentChat",
    "19-answer-f1": "squad*",
}

# Where an exercise's text rules out an earlier answer too: its name, and its exercise.
_APPLY_MERGES = {"apply_merges": "11-apply-merges"}
EARLIER_ANSWERS = {
    "11-train-bpe": _APPLY_MERGES,
    "11-train-bpe-fast": _APPLY_MERGES | {"train_bpe": "11-train-bpe"},
}


def matches(rules: str, module: str, name: str) -> bool:
    """Say whether one of these names, with spaces between them, covers a module's function."""
    folders, names = module.split("."), name.partition(".<")[0].split(".")
    for rule in rules.split():
        *package, last = rule.split(".")
        if package and (
            _PACKAGES.get(package[0], package[0]) != folders[0] or set(package[1:]) - set(folders)
        ):
            continue
        if any(fnmatchcase(folder, last) for folder in folders) or any(
            fnmatchcase(_plain(each), _plain(last)) for each in names
        ):
            return True
    return False


def _plain(name: str) -> str:
    return name[:1].lower() + name[1:].replace("_", "").lower()
