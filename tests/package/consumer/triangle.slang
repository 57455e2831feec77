float4 place(float2 at : POSITION) : SV_Position { return float4(at, 0, 1); }
float4 shade(float4 at : SV_Position) : SV_Target { return fwidth(at); }
