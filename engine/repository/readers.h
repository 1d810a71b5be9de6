// The template languages and deployment tools that we follow.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "engine/config/installed.h"
#include "engine/repository/common/deployment.h"
#include "engine/repository/common/tree.h"

namespace condor_policy::repository {

// What every tool in the tree installs. `given` is a Map of values that outrank the repository's own.
Deployments readDeployments(const Tree& tree, const Data& given);

using Renderings = std::map<std::string, std::shared_ptr<const config::Rendering>>;

// Renders any template, in the language that its name or its tags show. One whose path is in `ready` has been
// rendered already, with the variables of its role or module.
config::Renderer rendererFor(const Data& given = Data::map({}), Renderings ready = {});

// Fills each hole whose tag holds just an expression that `given` has as a key, such as "facts.fqdn".
config::RenderedText withGivenExpressions(config::RenderedText rendered, const Data& given);

}  // namespace condor_policy::repository
