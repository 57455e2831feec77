cbuffer Constants //! error `scale` overlaps `centre`
{
    float3 centre : packoffset(c1);
    float scale : packoffset(c1.y);
}
void computeMain() {}
