// Other stages are refused by name.
[shader("fragment")] //! error `fragment` shaders are not supported
float4 computeMain() : SV_Target { return 1; }
