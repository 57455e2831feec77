//! compiles
[shader("fragment")]
float4 computeMain() : SV_Target2 { return 1; } //! warning writes attachment 0
