// cloud-init's user data: in a file of its own, as a template, or within other YAML such as Heat's.
#pragma once

#include "engine/repository/cloud_init/marked_texts.h"
#include "engine/repository/common/deployment.h"
#include "engine/repository/common/tree.h"

namespace condor_policy::repository::cloud_init {

// What Terraform names is left to its reader.
Deployments read(const Tree& tree, const Data& given);

// Adds what a #cloud-config or a shell script writes. False if the text is neither.
bool readUserData(const TracedText& text, const MarkedTexts& marks, Deployment& deployment);
// The same for a #cloud-config that is data already.
bool readCloudConfig(const Data& config, const MarkedTexts& marks, Deployment& deployment);
// Adds a text that goes to this path, if HTCondor may read it there. `span` is what puts it there.
void addFile(const TracedText& path, const TracedText& text, const Span& span, const MarkedTexts& marks,
             Deployment& deployment, bool appends = false);

}  // namespace condor_policy::repository::cloud_init
