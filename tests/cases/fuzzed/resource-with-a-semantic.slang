void computeMain(ByteAddressBuffer id : SV_DispatchThreadID) {} //! error cannot pass between stages
