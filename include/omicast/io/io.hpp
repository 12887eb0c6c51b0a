#pragma once

// All of `io/`. Link `omicast::io`.
#include <omicast/io/classes.hpp>
#include <omicast/io/clinical_table.hpp>
#include <omicast/io/contig_table.hpp>
#include <omicast/io/covariates.hpp>
#include <omicast/io/feature_table.hpp>
#include <omicast/io/follow_up.hpp>
#include <omicast/io/join.hpp>
#include <omicast/io/kmer_output.hpp>
#include <omicast/io/kmer_samples.hpp>
#include <omicast/io/kmer_store.hpp>
#include <omicast/io/kmer_table.hpp>
#include <omicast/io/model_file.hpp>
#include <omicast/io/name_lists.hpp>
#include <omicast/io/output_folder.hpp>
#include <omicast/io/prostate_traits.hpp>
#include <omicast/io/score_cohort.hpp>
#include <omicast/io/scoring_model.hpp>
#include <omicast/io/sequences.hpp>
#include <omicast/io/tsv.hpp>
