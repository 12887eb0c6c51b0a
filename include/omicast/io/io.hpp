#pragma once

// All of `io/`. Link `omicast::io`.
#include <omicast/io/clinical_table.hpp>
#include <omicast/io/covariates.hpp>
#include <omicast/io/feature_table.hpp>
#include <omicast/io/join.hpp>
#include <omicast/io/output_folder.hpp>
#include <omicast/io/tsv.hpp>
