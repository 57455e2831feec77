// A stage that Vulkan lacks is refused by name.
[shader("node")] //! error `node` shaders are not supported
void computeMain() {}
