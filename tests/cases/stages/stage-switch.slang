// Each case but the right one calls what this stage does not have.
//! compiles
float depth()
{
    __stage_switch
    {
    case compute: return WorkgroupSize().x;
    case fragment: case hull: return 1;
    default: return RayTMin();
    }
}

[shader("fragment")]
float4 computeMain() : SV_Target { return depth(); }
