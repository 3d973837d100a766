from remanent.facade.base import Base


class Working(Base):
    pass
