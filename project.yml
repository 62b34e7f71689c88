title: adescope
description: >-
  Trains a pipeline that finds adverse drug events in posts, exports it for CPUs and packages it.
  docs/training.md explains each step and variable.

vars:
  data: assets                  # the folder of further corpora
  train: posts                  # the corpora to train on, comma-separated
  dev: posts                    # the corpora that choose the checkpoint
  evaluate_on: corpus/dev.spacy
  gpu: -1                       # 0 trains on the first GPU
  encoder: auto                 # or any Hugging Face encoder
  steps: 1500
  scout_posts: 80000            # that the exported encoder's first stage practises on; 0 for none
  config: configs/adescope.cfg
  name: adescope
  version: 0.3.0
  python: ""                    # the interpreter whose adescope command `benchmark` times
  model: components/adescope/model  # the exported pipeline that `train_concepts` starts from
  vocabulary: assets/terms.csv  # your terms, with the mentions you have coded as their synonyms
  augment: posts                # the corpora that `augment` makes variants of
  # The papers' workflows, which docs/papers.md explains
  paper_encoder: bert           # a name in configs/encoders, or any Hugging Face encoder
  scope_encoder: bert           # that of NegB and SpecB
  sets: A+X,N,S,N+S,augment
  seeds: 5
  epochs: 0                     # 0 leaves each config's number
  upos: en_core_web_sm          # a spaCy pipeline that gives UPOS tags

directories: [corpus, training, metrics, packages]

workflows:
  all: [convert, assemble, train, evaluate, export, package]
  open: [convert, build_open, score_open]
  research: [convert, build_research, score_research]
  snax: [convert, train_extractors, train_scope_models, tabulate]
  scopes: [convert, train_scope_models, score_scopes]
  joint: [convert, train_joint]
  covid: [convert, train_covid]

commands:
  - name: convert
    help: Convert the synthetic posts and the corpora in the data folder
    script:
      - python scripts/convert.py corpus/posts "${vars.data}" corpus/converted
    deps:
      - corpus/posts
      - ${vars.data}
      - scripts/convert.py
      - components/adescope/corpora
      - components/adescope/pipeline/cues
      - components/adescope/tokenizer.py
    outputs: [corpus/converted]

  - name: augment
    help: Turn a corpus's reported events into denied and speculated ones
    script:
      - python scripts/augment.py corpus/converted "${vars.augment}"
    deps: [corpus/converted]
    no_skip: true

  - name: assemble
    help: Join corpora into a train and a dev set, without leaks
    script:
      - python scripts/assemble.py corpus/converted "${vars.train}" "${vars.dev}" corpus
    deps: [corpus/converted, scripts/assemble.py, components/adescope/corpora/guard.py]
    outputs: [corpus/train.spacy, corpus/dev.spacy]

  - name: train
    help: Fine-tune the encoder and its four heads
    script:
      - >-
        python scripts/train.py "${vars.config}" corpus training ${vars.steps}
        --gpu=${vars.gpu} --encoder "${vars.encoder}"
    deps:
      - corpus/train.spacy
      - corpus/dev.spacy
      - ${vars.config}
      - scripts/train.py
      - components/adescope/encoder/windows.py
      - components/adescope/pipeline
      - components/adescope/training/noise.py
      - components/adescope/training/speed.py
    outputs: [training/model-best]

  - name: evaluate
    help: Score the torch pipeline
    script:
      - python scripts/evaluate.py training/model-best "${vars.evaluate_on}" metrics/torch.json
    deps: [training/model-best, "${vars.evaluate_on}"]
    outputs: [metrics/torch.json]
    no_skip: true

  - name: export
    help: Swap in an int8 ONNX Runtime encoder, calibrate, add the linkers, and score the result
    script:
      - >-
        python scripts/export.py training/model-best corpus "${vars.data}" training/model-int8
        --scout-posts ${vars.scout_posts}
      - python scripts/evaluate.py training/model-int8 "${vars.evaluate_on}" metrics/int8.json
    deps: [training/model-best, "${vars.evaluate_on}"]
    outputs: [training/model-int8, metrics/int8.json]
    no_skip: true

  - name: package
    help: Build wheels of the int8 pipeline and of adescope
    script:
      - python scripts/package.py training/model-int8 packages ${vars.name} ${vars.version}
    deps: [training/model-int8]
    no_skip: true

  - name: bundle
    help: Make the trained pipeline the one that adescope.load() returns
    script:
      - >-
        python scripts/export.py training/model-best corpus "${vars.data}" components/adescope/model
        --scout-posts ${vars.scout_posts}
    deps: [training/model-best]
    no_skip: true

  - name: train_concepts
    help: Teach an exported pipeline to code events as you have
    script:
      - python scripts/train_concepts.py "${vars.model}" "${vars.vocabulary}" training/model-coded
    no_skip: true

  - name: build_open
    help: Rebuild the bundled model, from open data
    script:
      - python scripts/assemble.py corpus/converted posts,psytar,phee snax_train corpus/open
      - >-
        python scripts/train.py configs/adescope.cfg corpus/open training/open 6000
        --recipe configs/recipes/open.cfg
      - >-
        python scripts/export.py training/open/model-best corpus "${vars.data}"
        components/adescope/model --sets corpus/open --scout-posts ${vars.scout_posts}
    no_skip: true

  - name: score_open
    help: Score the bundled model on the test sets
    script:
      - python scripts/score.py components/adescope/model corpus/converted metrics/models/open
    no_skip: true

  - name: build_research
    help: Build the research model, which trains on restricted corpora too
    script:
      - >-
        python scripts/assemble.py corpus/converted snax,smm4h2021,smm4h2020,posts,cadec,psytar
        snax,smm4h2020 corpus/research
      - >-
        python scripts/train.py configs/adescope.cfg corpus/research training/research 1300
        --recipe configs/recipes/research.cfg --gpu=${vars.gpu}
      - >-
        python scripts/export.py training/research/model-best corpus "${vars.data}"
        training/research/first-int8 --sets corpus/research
      - python scripts/find_spans.py training/research/first-int8 corpus/converted smm4h2020_unmarked
      - >-
        python scripts/assemble.py corpus/converted
        snax,smm4h2021,smm4h2020,posts,cadec,psytar,smm4h2020_unmarked_silver
        snax,smm4h2020 corpus/research
      - >-
        python scripts/train.py configs/adescope.cfg corpus/research training/research/silver 400
        --recipe configs/recipes/research_silver.cfg --gpu=${vars.gpu}
      - >-
        python scripts/export.py training/research/silver/model-last corpus "${vars.data}"
        training/research/model-int8 --sets corpus/research
    no_skip: true

  - name: score_research
    help: Score the research model on the test sets
    script:
      - python scripts/score.py training/research/model-int8 corpus/converted metrics/models/research
      - >-
        python scripts/score_links.py training/research/model-int8 corpus/converted "${vars.data}"
        metrics/research_links
    no_skip: true

  - name: score_links
    help: Score the exported pipeline's attribution, concepts and codes
    script:
      - >-
        python scripts/score_links.py training/model-int8 corpus/converted "${vars.data}"
        metrics/links
    deps: [training/model-int8]
    no_skip: true

  - name: benchmark
    help: Time every interface beside its peer, on SMM4H 2021 tweets and CADEC posts
    script:
      - python scripts/benchmark.py corpus/converted metrics/speed "--python=${vars.python}"
    deps: [corpus/converted/smm4h2021/train.spacy, corpus/converted/cadec/train.spacy]
    no_skip: true

  # The papers' steps keep track of their own runs, and train each model once.
  - name: train_extractors
    help: Train the SNAX paper's extractor on each training set, with each seed
    script:
      - >-
        python scripts/papers.py extractors "${vars.paper_encoder}" "${vars.sets}" ${vars.seeds}
        --epochs ${vars.epochs} --gpu=${vars.gpu}
    no_skip: true

  - name: train_scope_models
    help: Train NegB and SpecB on BioScope
    script:
      - >-
        python scripts/papers.py scope-models "${vars.scope_encoder}"
        --epochs ${vars.epochs} --gpu=${vars.gpu}
    no_skip: true

  - name: tabulate
    help: Write the SNAX paper's Tables 2 to 5 and Figure 5
    script:
      - python scripts/papers.py tables "${vars.paper_encoder}"
    no_skip: true

  - name: score_scopes
    help: Score the scopes by themselves
    script:
      - python scripts/papers.py scopes "${vars.data}"
    no_skip: true

  - name: train_joint
    help: Train and score the joint model of SMM4H 2021 task 1
    script:
      - >-
        python scripts/papers.py joint "${vars.paper_encoder}" "${vars.upos}"
        --epochs ${vars.epochs} --gpu=${vars.gpu}
    no_skip: true

  - name: train_covid
    help: Train and score the classifier of SMM4H 2021 task 6
    script:
      - >-
        python scripts/papers.py covid "${vars.paper_encoder}"
        --epochs ${vars.epochs} --gpu=${vars.gpu}
    no_skip: true
